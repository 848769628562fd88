package sim

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Snapshot is a machine's state as plain data, for comparing and printing.
type Snapshot struct {
	// Now is the virtual time in nanoseconds.
	Now uint64
	// Objects holds those that the program has yet to release or free, oldest first.
	Objects []Object
	// Pending holds the unfinished commands, oldest first.
	Pending []Command
}

// Object describes a live object. Fields that do not apply to its kind are zero.
type Object struct {
	Handle handles.Handle
	// Parent is what the object was made in or from, such as a kernel's program.
	Parent     handles.Handle
	References int
	// Devices are those of a context, a program, a queue or an allocation.
	Devices []ur.Device
	// Size is that of a buffer, an image or an allocation.
	Size       int
	USMType    ur.USMType
	QueueFlags ur.QueueFlags
	// Status is that of an event.
	Status ur.EventStatus
	// Name is that of a kernel.
	Name string
}

// Snapshot returns the machine's state.
func (m *Machine) Snapshot() Snapshot {
	g := m.core().graph
	s := Snapshot{Now: g.Now(), Pending: describeAll(g.Pending(0))}
	for _, o := range m.table.Live() {
		s.Objects = append(s.Objects, m.describeObject(o))
	}
	return s
}

func (m *Machine) describeObject(o *handles.Object) Object {
	described := Object{Handle: o.Handle(), References: o.RefCount()}
	if o.Parent() != nil {
		described.Parent = o.Parent().Handle()
	}
	var devices []*device
	switch v := o.Value().(type) {
	case *context:
		devices = v.devices
	case *program:
		devices = v.devices
	case *queue:
		devices, described.QueueFlags = []*device{v.device}, v.flags
	case *event:
		described.Status = eventStatus(m.core().graph.Peek(&v.latest().Command))
	case *mem:
		described.Size = int(v.view.Size)
	case *allocation:
		described.Size, described.USMType = int(v.block.Size()), v.kind
		if v.device != nil {
			devices = []*device{v.device}
		}
	case *kernelObject:
		described.Name = v.info.Name
	}
	for _, d := range devices {
		described.Devices = append(described.Devices, ur.Device(d.Handle()))
	}
	return described
}
