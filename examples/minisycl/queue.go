package minisycl

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/ur"
)

// Queue runs commands on one device, in a context of its own. They may run in any
// order that their accessors allow. It lives until its runtime is closed.
type Queue struct {
	runtime *Runtime
	api     ur.API
	device  Device
	context ur.Context
	handle  ur.Queue
	// held has the programs and kernels.
	held references

	// mu guards the fields below, the buffers' histories and the kernels'
	// arguments. It is never held while waiting or building.
	mu       sync.Mutex
	programs map[*Image]*program
	buffers  []*storage
}

// NewQueue returns a queue on the device that selector likes best.
func (r *Runtime) NewQueue(selector Selector) (*Queue, error) {
	device, err := r.choose(selector)
	if err != nil {
		return nil, err
	}
	q := &Queue{runtime: r, api: r.api, device: device, programs: map[*Image]*program{}}
	if err := r.do(q.open); err != nil {
		return nil, fmt.Errorf("minisycl: making a queue on %s: %w", device.Name, err)
	}
	return q, nil
}

func (q *Queue) open() (err error) {
	q.context, err = q.api.ContextCreate([]ur.Device{q.device.Handle}, nil)
	if err != nil {
		return err
	}
	q.handle, err = q.api.QueueCreate(q.context, q.device.Handle, &ur.QueueProperties{Flags: ur.QueueFlagOutOfOrderExecModeEnable})
	if err != nil {
		return errors.Join(err, q.api.ContextRelease(q.context))
	}
	q.runtime.held.add(q.close)
	return nil
}

func (q *Queue) close() error {
	err := q.api.QueueFinish(q.handle)
	for _, s := range q.buffers {
		err = errors.Join(err, q.free(s))
	}
	return errors.Join(err, q.held.release(), q.api.QueueRelease(q.handle), q.api.ContextRelease(q.context))
}

// Device returns the queue's device.
func (q *Queue) Device() Device { return q.device }

// Context returns the queue's context, for code that makes kernels to import. It
// adds no reference.
func (q *Queue) Context() ur.Context { return q.context }

// Launch submits a kernel over a number of work-items, and does not wait for it.
func (q *Queue) Launch(k *Kernel, items int, args ...Arg) error {
	if err := q.runtime.do(func() error { return q.launch(k, items, args) }); err != nil {
		return fmt.Errorf("minisycl: launching %s: %w", k.name, err)
	}
	return nil
}

func (q *Queue) launch(k *Kernel, items int, args []Arg) error {
	switch {
	case k.queue != q:
		return ErrOtherQueue
	case items <= 0:
		return ur.ErrInvalidSize
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.checkAccess(args); err != nil {
		return err
	}
	for i, arg := range args {
		if err := q.setArg(k, uint32(i), arg); err != nil {
			return err
		}
	}
	global, local := []int{items}, []int{groupSize(items, k.maxGroupSize)}
	return q.submit(args, &command{}, func(waitList []ur.Event, event *ur.Event) error {
		return q.api.EnqueueKernelLaunch(q.handle, k.handle, []int{0}, global, local, nil, waitList, event)
	})
}

func (q *Queue) setArg(k *Kernel, index uint32, arg Arg) error {
	if arg.buffer != nil {
		return q.api.KernelSetArgPointer(k.handle, index, nil, arg.buffer.memory)
	}
	return q.api.KernelSetArgValue(k.handle, index, nil, arg.value)
}

// groupSize returns the largest divisor of items that is within limit.
func groupSize(items, limit int) int {
	size := max(min(items, limit), 1)
	for items%size != 0 {
		size--
	}
	return size
}

// Wait blocks until the commands submitted so far have ended.
func (q *Queue) Wait() error {
	if err := q.runtime.do(q.drain); err != nil {
		return fmt.Errorf("minisycl: waiting: %w", err)
	}
	return nil
}

// drain waits for the device, and then frees the buffers that had been closed.
func (q *Queue) drain() error {
	q.mu.Lock()
	closed := slices.DeleteFunc(slices.Clone(q.buffers), func(s *storage) bool { return !s.closed })
	q.mu.Unlock()
	err := q.api.QueueFinish(q.handle)
	if err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, s := range closed {
		err = errors.Join(err, q.free(s))
	}
	q.buffers = slices.DeleteFunc(q.buffers, func(s *storage) bool { return s.memory.IsNil() })
	return err
}
