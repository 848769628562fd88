package minisycl

import (
	"errors"
	"fmt"
	"sync"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Image is device code. A real driver needs SPIR-V; the simulator also takes any
// other bytes, and gives such a program the Go kernels of the test.
type Image struct {
	IL      []byte
	Options string
}

// Kernel is a kernel that a queue can launch. It lives until its runtime is closed.
type Kernel struct {
	queue        *Queue
	handle       ur.Kernel
	name         string
	maxGroupSize int
}

// program is an entry of a queue's cache. Its mutex makes the goroutines that want
// one image share one build.
type program struct {
	mu      sync.Mutex
	handle  ur.Program
	kernels map[string]*Kernel
}

// Kernel returns a kernel of an image, which it builds the first time. A failure
// is not cached.
func (q *Queue) Kernel(image *Image, name string) (k *Kernel, err error) {
	err = q.runtime.do(func() (err error) {
		k, err = q.cachedKernel(image, name)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("minisycl: building %s: %w", name, err)
	}
	return k, nil
}

func (q *Queue) cachedKernel(image *Image, name string) (k *Kernel, err error) {
	q.mu.Lock()
	p := q.programs[image]
	if p == nil {
		p = &program{kernels: map[string]*Kernel{}}
		q.programs[image] = p
	}
	q.mu.Unlock()

	p.mu.Lock()
	defer p.mu.Unlock()
	if k := p.kernels[name]; k != nil {
		return k, nil
	}
	if p.handle == 0 {
		p.handle, err = q.build(image)
		if err != nil {
			return nil, err
		}
	}
	handle, err := q.api.KernelCreate(p.handle, name)
	if err != nil {
		return nil, err
	}
	k, err = q.describeKernel(handle, name)
	if err != nil {
		return nil, errors.Join(err, q.api.KernelRelease(handle))
	}
	q.held.add(func() error { return q.api.KernelRelease(handle) })
	p.kernels[name] = k
	return k, nil
}

func (q *Queue) build(image *Image) (ur.Program, error) {
	handle, err := q.api.ProgramCreateWithIL(q.context, image.IL, nil)
	if err != nil {
		return 0, err
	}
	if err := q.api.ProgramBuild(q.context, handle, image.Options); err != nil {
		log, logErr := info.Get(q.api, handle, info.ProgramBuildLog.For(q.device.Handle))
		if log != "" {
			err = fmt.Errorf("%w\n%s", err, log)
		}
		return 0, errors.Join(err, logErr, q.api.ProgramRelease(handle))
	}
	q.held.add(func() error { return q.api.ProgramRelease(handle) })
	return handle, nil
}

func (q *Queue) describeKernel(handle ur.Kernel, name string) (*Kernel, error) {
	limit, err := info.Get(q.api, handle, info.KernelGroupWorkGroupSize.For(q.device.Handle))
	if err != nil {
		return nil, err
	}
	return &Kernel{q, handle, name, min(limit, q.device.MaxGroupSize)}, nil
}
