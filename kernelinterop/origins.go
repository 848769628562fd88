package kernelinterop

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// origin is what an object was made from.
type origin struct {
	context ur.Context
	program ur.Program
	devices []ur.Device
}

// identity tells objects apart, even if values are reused or made up.
type identity struct {
	handle handles.Handle
	kind   handles.Kind
	// object is nil unless the mock's own table made the handle. A native program's did not.
	object *handles.Object
}

func identify[H handles.Typed](f *Fixture, h H) identity {
	return identity{handles.Handle(h), h.Kind(), f.mock.Handles.Find(handles.Handle(h))}
}

func (f *Fixture) isAlive(id identity) bool {
	if id.object != nil {
		return id.object.Alive()
	}
	return friend.Of(f.mock).IsValid(id.handle, id.kind)
}

// lend keeps a handle valid while its object lives, as for any handle that a query gives.
func (id identity) lend() handles.Handle {
	if id.object != nil {
		id.object.Lend()
	}
	return id.handle
}

func (f *Fixture) note(made identity, from origin) {
	f.origins.Put(made, from, func(id identity, _ origin) bool { return !f.isAlive(id) })
}

// originOf takes the parents of an object that no hook saw made for its origin.
func (f *Fixture) originOf(id identity) origin {
	from, known := f.origins.Get(id)
	if known {
		return from
	}
	table := friend.Of(f.mock.Handles)
	for parent := table.Parent(id.handle); parent != 0; parent = table.Parent(parent) {
		switch parent.Kind() {
		case handles.Context:
			from.context = ur.Context(parent)
		case handles.Program:
			from.program = ur.Program(parent)
		default:
		}
	}
	return from
}

func (f *Fixture) contextOf(id identity) ur.Context {
	from := f.originOf(id)
	if from.context == 0 && from.program != 0 {
		from = f.originOf(identify(f, from.program))
	}
	if from.context != 0 {
		return ur.Context(identify(f, from.context).lend())
	}
	newest := f.newestContext()
	if newest != 0 {
		// From now on it stays there, whichever contexts follow.
		f.note(id, origin{context: newest})
	}
	return newest
}

// newestContext prefers a native program's contexts, which are not in the mock's table.
func (f *Fixture) newestContext() ur.Context {
	f.contexts = slices.DeleteFunc(f.contexts, func(c ur.Context) bool { return !f.isAlive(identify(f, c)) })
	if len(f.contexts) > 0 {
		if newest := identify(f, f.contexts[len(f.contexts)-1]); newest.object == nil {
			return ur.Context(newest.handle)
		}
	}
	for _, o := range slices.Backward(f.mock.Handles.Live()) {
		if o.Handle().Kind() == handles.Context {
			return ur.Context(o.Handle())
		}
	}
	return 0
}

func (f *Fixture) devicesOf(context ur.Context) []ur.Device {
	if devices := f.originOf(identify(f, context)).devices; devices != nil {
		return devices
	}
	// The context is older than the hooks. If the back end cannot say, it has none.
	devices, _ := info.Get(f.mock.Backend(), context, info.ContextDevices)
	return devices
}

func (f *Fixture) programOf(kernel ur.Kernel, context ur.Context) ur.Program {
	// A kernel that a replace hook made may not keep its program alive.
	if own := identify(f, f.originOf(identify(f, kernel)).program); own.handle != 0 && f.isAlive(own) {
		return ur.Program(own.lend())
	}
	key := identify(f, context)
	if f.programs[key] == 0 {
		program := handles.New[ur.Program](f.mock.Handles)
		f.programs[key], f.owned = program, append(f.owned, program)
		f.note(identify(f, program), origin{context: context})
	}
	return f.programs[key]
}

func (f *Fixture) releasePrograms() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, program := range f.owned {
		// If the code under test has released it too, the back end reports that.
		_ = f.mock.Backend().ProgramRelease(program)
	}
	f.owned = nil
}
