// Package minisycl is a small runtime in the manner of SYCL. It knows only
// [ur.API], so it runs unchanged on a mock and on a real driver.
//
// A [Runtime] finds devices. A [Queue] on one of them builds kernels, owns
// buffers, and orders its launches by how each says that it uses a [Buffer].
// All of them are safe for use by several goroutines.
//
// The package's tests are urmock's tutorial: start with tutorial_test.go.
package minisycl

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// ErrNoDevice is returned when a selector accepts no device.
var ErrNoDevice = errors.New("minisycl: no suitable device")

// ErrClosed is returned for the use of something that was closed.
var ErrClosed = errors.New("minisycl: already closed")

// Device is a device and what a selector may want to know about it.
type Device struct {
	Handle       ur.Device
	Name         string
	Type         ur.DeviceType
	Memory       uint64
	MaxGroupSize int
}

// Selector scores a device. The highest score wins, and a negative one rejects it.
type Selector func(Device) int

// AnyDevice takes any device, and prefers the GPU with the most memory.
func AnyDevice(d Device) int { return 1 + GPU(d) }

// GPU takes the GPU with the most memory.
func GPU(d Device) int {
	if d.Type != ur.DeviceTypeGPU {
		return -1
	}
	return int(d.Memory >> 20)
}

// Runtime is a connection to the drivers.
type Runtime struct {
	api     ur.API
	devices []Device
	held    references
	// life is held for reading by each operation, and for writing by Close.
	life   sync.RWMutex
	closed bool
}

// Open finds the devices behind api. The caller must close the runtime.
func Open(api ur.API) (*Runtime, error) {
	adapters, err := api.AdapterGet()
	if err != nil {
		return nil, fmt.Errorf("minisycl: finding adapters: %w", err)
	}
	r := &Runtime{api: api}
	for _, adapter := range adapters {
		r.held.add(func() error { return api.AdapterRelease(adapter) })
	}
	for _, adapter := range adapters {
		if err := r.discover(adapter); err != nil {
			return nil, errors.Join(fmt.Errorf("minisycl: finding devices: %w", err), r.Close())
		}
	}
	return r, nil
}

func (r *Runtime) discover(adapter ur.Adapter) error {
	platforms, err := r.api.PlatformGet(adapter)
	if err != nil {
		return err
	}
	for _, platform := range platforms {
		devices, err := r.api.DeviceGet(platform, ur.DeviceTypeAll)
		if err != nil {
			return err
		}
		for _, device := range devices {
			r.held.add(func() error { return r.api.DeviceRelease(device) })
		}
		for _, device := range devices {
			if err := r.describe(device); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Runtime) describe(device ur.Device) error {
	name, nameErr := info.Get(r.api, device, info.DeviceName)
	kind, kindErr := info.Get(r.api, device, info.DeviceType)
	memory, memoryErr := info.Get(r.api, device, info.DeviceGlobalMemSize)
	groupSize, groupErr := info.Get(r.api, device, info.DeviceMaxWorkGroupSize)
	r.devices = append(r.devices, Device{device, name, kind, memory, groupSize})
	return errors.Join(nameErr, kindErr, memoryErr, groupErr)
}

func (r *Runtime) choose(selector Selector) (Device, error) {
	chosen, best := Device{}, -1
	for _, device := range r.devices {
		if score := selector(device); score > best {
			chosen, best = device, score
		}
	}
	if best < 0 {
		return Device{}, ErrNoDevice
	}
	return chosen, nil
}

// do runs an operation, which Close waits for.
func (r *Runtime) do(operation func() error) error {
	r.life.RLock()
	defer r.life.RUnlock()
	if r.closed {
		return ErrClosed
	}
	return operation()
}

// Close waits for the queues, and releases everything that was made from the
// runtime. An error does not stop it.
func (r *Runtime) Close() error {
	r.life.Lock()
	defer r.life.Unlock()
	r.closed = true
	return r.held.release()
}

// references is what must be given back to the driver.
type references struct {
	mu       sync.Mutex
	releases []func() error
}

func (r *references) add(release func() error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.releases = append(r.releases, release)
}

// release gives back the newest first, so that an object goes before its parent.
func (r *references) release() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, release := range slices.Backward(r.releases) {
		err = errors.Join(err, release())
	}
	r.releases = nil
	return err
}
