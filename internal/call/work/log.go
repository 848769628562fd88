// Package work compares the work that two traces give to the device, and its order,
// whatever the timing of the host's threads was.
//
// A [Log] turns calls into commands and a happens-before order. [Compare] pairs each
// command of one log with an equal one of the other, and checks the order of the pairs.
// Finding the pairs is as hard as graph isomorphism, so the search for them has a budget.
// The check is exact, so logs that differ never pass for equal.
package work

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
)

// Call is a line of a trace, for a call that has succeeded.
type Call struct {
	Function ur.Function
	Line     int
	JSON     string
}

// Log is the work in one trace.
type Log struct {
	order
	// commands are in the order of their calls, and have the same indexes in order. They
	// are pointers, as copying them whenever the slice grows would take most of the memory.
	commands []*command
	objects  []object
	// waits is set by [Log.findWaits].
	waits []edge
	// footprints and eventless have the runs, and the launches with no event, that are yet to be matched.
	footprints map[identity][]footprint
	eventless  map[identity][]commandID

	// The rest is what later calls refer to, by the names in the trace.
	named  map[string]objectID
	events map[string]commandID
	queues map[string]*queue
	// parents has the device that each sub-device is a part of.
	parents   map[string]string
	kernels   map[string]*kernel
	constants map[string][]field
	handlers  map[ur.Function]handler
	// scratch is room for the description of one command.
	scratch description
	texts   map[string]string
}

type (
	commandID int32
	objectID  int32
)

// none stands for no command and for no object.
const none = -1

type command struct {
	Call
	description
	// kernel is the symbol of the kernel that is launched, if any.
	kernel string
	// previous is the last command before it in an in-order queue that is no marker.
	previous commandID
	// neighbours is set by [Log.findNeighbours].
	neighbours [2][]commandID
	// epoch counts the markers before it that wait for the whole of its out-of-order queue.
	epoch int32
	// overwrites is the object whose every byte the command writes, or none.
	overwrites objectID
	// spans is its footprint, or nil if the trace has none for it.
	spans []span
	// isMarker is set if it only waits. Runtimes add markers as timing demands, so they
	// count for the order that they pass on and are not work.
	isMarker bool
}

// object is a queue, a piece of memory or anything else that commands are given.
type object struct {
	name string
	// made describes the call that made it, without the numbers of other objects.
	made string
	size uint64
	// parent is the buffer that a sub-buffer is part of, or none.
	parent objectID
	// uses are the commands that are given it, each once.
	uses []commandID
}

type kernel struct {
	symbol, program string
	// settings are the arguments and constants, which hold for the launches that follow.
	settings []field
}

// NewLog returns an empty log.
func NewLog() *Log {
	return &Log{
		named: map[string]objectID{}, events: map[string]commandID{},
		queues: map[string]*queue{}, parents: map[string]string{}, kernels: map[string]*kernel{}, constants: map[string][]field{},
		handlers: map[ur.Function]handler{}, texts: map[string]string{},
		footprints: map[identity][]footprint{}, eventless: map[identity][]commandID{},
	}
}

// Add takes the next call.
func (l *Log) Add(c Call) {
	handle, known := l.handlers[c.Function]
	if !known {
		handle = handlerOf(c.Function)
		l.handlers[c.Function] = handle
	}
	if handle == nil {
		return
	}
	parsed := call{Call: c}
	for key, value := range gjson.Parse(c.JSON).ForEach {
		switch key.Str {
		case "in":
			parsed.in = value
		case "out":
			parsed.out = value
		}
	}
	handle(l, parsed)
}

// call is a [Call] with its inputs and outputs found.
type call struct {
	Call
	in, out gjson.Result
}

// handler adds the calls of an entry point to a log. It is nil if they add nothing.
type handler func(*Log, call)

func handlerOf(f ur.Function) handler {
	switch f {
	case ur.FunctionEventWait:
		return (*Log).waitForEvents
	case ur.FunctionEventGetInfo:
		return (*Log).pollEvent
	case ur.FunctionEventSetCallback:
		return (*Log).watchEvent
	case ur.FunctionQueueFinish:
		return (*Log).finishQueue
	case ur.FunctionDeviceWaitExp:
		return (*Log).finishDevice
	case ur.FunctionDevicePartition:
		return (*Log).partitionDevice
	case ur.FunctionQueueGetInfo:
		return (*Log).pollQueue
	case ur.FunctionQueueCreate, ur.FunctionQueueCreateWithNativeHandle:
		return (*Log).createQueue
	case ur.FunctionProgramLink, ur.FunctionProgramLinkExp:
		return (*Log).linkPrograms
	case ur.FunctionProgramSetSpecializationConstants, ur.FunctionKernelSetSpecializationConstants:
		return (*Log).setConstants
	case ur.FunctionKernelCreate:
		return (*Log).createKernel
	case ur.FunctionKernelCloneExt:
		return (*Log).cloneKernel
	case ur.FunctionKernelSetArgValue, ur.FunctionKernelSetArgLocal, ur.FunctionKernelSetArgPointer,
		ur.FunctionKernelSetArgSampler, ur.FunctionKernelSetArgMemObj:
		return (*Log).setArgument
	case ur.FunctionCommandBufferUpdateKernelLaunchExp, ur.FunctionCommandBufferUpdateWaitEventsExp, ur.FunctionUSMContextMemcpyExp:
		return (*Log).addCommand
	}
	if effects.Of(f).IsCommand() {
		return (*Log).addCommand
	}
	params := f.NewParams()
	if _, isQuery := params.(ur.QueryParams); isQuery {
		return nil
	}
	for field := range ur.Fields(params) {
		if field.Role.IsOutput() {
			return (*Log).createObjects
		}
	}
	return nil
}

func (l *Log) createObjects(c call) {
	for _, value := range c.out.ForEach {
		kind, name, _ := splitName(value.Str)
		if _, known := l.named[name]; known || !isObject(kind) {
			continue
		}
		inputs := l.describe(c.in)
		made := object{name: name, size: c.in.Get("Size").Uint(), parent: none}
		made.made = l.intern(c.Function.String() + "(" + inputs.withKinds() + ")")
		if c.Function == ur.FunctionMemBufferPartition {
			made.parent, made.size = l.object(c.in.Get("Buffer").Str), c.in.Get("Region.Size").Uint()
		}
		l.named[name], l.objects = objectID(len(l.objects)), append(l.objects, made)
	}
}

// object returns the object of that name, which may be older than the trace.
func (l *Log) object(name string) objectID {
	id, known := l.named[name]
	if !known {
		id = objectID(len(l.objects))
		l.named[name], l.objects = id, append(l.objects, object{name: name, parent: none})
	}
	return id
}

func (l *Log) intern(text string) string {
	if kept, ok := l.texts[text]; ok {
		return kept
	}
	l.texts[text] = text
	return text
}

func (l *Log) linkPrograms(c call) {
	var linked []field
	for _, program := range c.in.Get("Programs").ForEach {
		for _, constant := range l.constants[program.Str] {
			linked = put(linked, constant)
		}
	}
	l.constants[c.out.Get("Program").Str] = linked
}

func (l *Log) setConstants(c call) {
	for _, value := range c.in.Get("SpecConstants").ForEach {
		name := "specialization constant " + strconv.FormatUint(value.Get("ID").Uint(), 10)
		constant := field{name, l.describe(value.Get("Value"))}
		if program := c.in.Get("Program").Str; program != "" {
			l.constants[program] = put(l.constants[program], constant)
		} else {
			k := l.kernel(c.in.Get("Kernel").Str)
			k.settings = put(k.settings, constant)
		}
	}
}

func (l *Log) createKernel(c call) {
	l.kernels[c.out.Get("Kernel").Str] = &kernel{symbol: c.in.Get("KernelName").Str, program: c.in.Get("Program").Str}
}

func (l *Log) cloneKernel(c call) {
	clone := *l.kernel(c.in.Get("Kernel").Str)
	clone.settings = slices.Clone(clone.settings)
	l.kernels[c.out.Get("Clone").Str] = &clone
}

// kernel returns the kernel of a handle. One made from a native handle has no symbol.
func (l *Log) kernel(handle string) *kernel {
	if l.kernels[handle] == nil {
		l.kernels[handle] = &kernel{}
	}
	return l.kernels[handle]
}

func (l *Log) setArgument(c call) {
	var k *kernel
	var index string
	var value, properties gjson.Result
	for key, input := range c.in.ForEach {
		switch key.Str {
		case "Kernel":
			k = l.kernel(input.Str)
		case "ArgIndex":
			index = input.Raw
		case "Properties":
			properties = input
		default:
			value = input
		}
	}
	if k != nil {
		k.settings = put(k.settings, field{"argument " + index, l.describe(value, properties)})
	}
}

// put adds a setting to a sorted list, in place of one with the same name.
func put(settings []field, s field) []field {
	i, found := slices.BinarySearchFunc(settings, s, func(a, b field) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), strings.Compare(a.name, b.name))
	})
	if !found {
		return slices.Insert(settings, i, s)
	}
	settings[i] = s
	return settings
}
