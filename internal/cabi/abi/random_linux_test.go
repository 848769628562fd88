package abi

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// careless is C code that passes whatever comes to hand. Each address that it can form
// is in its arena or faults, so a call that it spoils cannot spoil the test.
type careless struct {
	*rand.Rand
	*loop
	mock *urmock.Mock
	// arena has a slot for each argument. Nothing is mapped for a long way after it.
	arena []word
	// seen has every handle that has been alive, and device some device memory.
	seen   map[handles.Kind][]handles.Handle
	device word
}

const slotWords, slots = 32, 32

func newArena(t *testing.T) []word {
	t.Helper()
	reserved, err := unix.Mmap(-1, 0, 1<<30, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(reserved)) })
	require.NoError(t, unix.Mprotect(reserved[:slots*slotWords*8], unix.PROT_READ|unix.PROT_WRITE))
	return unsafe.Slice((*word)(unsafe.Pointer(&reserved[0])), slots*slotWords)
}

func (c *careless) pick(from ...word) word { return from[c.IntN(len(from))] }

func (c *careless) number() word {
	if c.IntN(8) == 0 {
		return c.pick(1<<31-1, 1<<32-1, 1<<62, 1<<63, ^word(0))
	}
	return c.pick(0, 0, 1, 1, 1, 2, 4, 8, 64, c.pick(word(c.IntN(60)), 4096))
}

func (c *careless) address(slot int) word {
	if c.IntN(8) == 0 {
		return c.pick(0, 8, 0x10000, 1<<60, c.device, word(unsafe.Pointer(&c.arena[len(c.arena)-1])))
	}
	return word(unsafe.Pointer(&c.arena[slot*slotWords]))
}

var kindNames = strings.NewReplacer("CommandBuffer", "command-buffer", "Buffer", "mem", "Image", "mem", "Pool", "usm-pool")

// handle returns one of the kind that a name such as "phEventWaitList" tells, alive or not.
func (c *careless) handle(name string) word {
	name = strings.ToLower(kindNames.Replace(name))
	for _, kind := range slices.Sorted(maps.Keys(c.seen)) {
		if all := c.seen[kind]; strings.Contains(name, kind.String()) && c.IntN(20) > 0 {
			return c.Handles.Address(all[c.IntN(len(all))])
		}
	}
	return c.pick(0, c.address(0), c.Handles.Address(c.seen[handles.Device][0]))
}

// argument returns a word for a field of a frame, and fills what it may point to.
func (c *careless) argument(field reflect.StructField, slot int) word {
	name := field.Name
	isPointer := strings.HasPrefix(field.Type.Name(), "Ptr[") || name[0] == 'p' && name[1] < 'a'
	switch {
	case name[0] == 'h' && name[1] < 'a':
		return c.handle(name)
	case strings.Contains(name, "WaitList") && c.arena[0] == 0:
		return 0
	case !isPointer:
		return c.number()
	}
	for i := range slotWords {
		cell := &c.arena[slot*slotWords+i]
		*cell = c.pick(0, 0, c.number(), c.number(), c.address(slots-1))
		if strings.HasPrefix(name, "ph") && field.Type != reflect.TypeFor[word]() {
			*cell = c.handle(name)
		}
	}
	return c.pick(c.address(slot), c.address(slot), c.address(slot), 0, c.device)
}

func (c *careless) call(form Form) ur.Result {
	clear(c.arena)
	c.arena[0] = c.pick(0, 0, 0, 1) // Most calls wait for nothing.
	var frame []word
	for field := range reflect.TypeOf(frameAt(form, nil)).Elem().Fields() {
		for range field.Type.Size() / 8 {
			frame = append(frame, c.argument(field, 1+len(frame)))
		}
	}
	result := c.Invoke(form, frame)
	c.noteHandles()
	return result
}

func (c *careless) noteHandles() {
	for _, o := range c.mock.Handles.Live() {
		if h := o.Handle(); !slices.Contains(c.seen[h.Kind()], h) {
			c.seen[h.Kind()] = append(c.seen[h.Kind()], h)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCareless(seed uint64, arena []word, m *urmock.Mock) *careless {
	c := &careless{Rand: rand.New(rand.NewPCG(seed, 0)), loop: newLoop(m), mock: m, arena: arena, seen: map[handles.Kind][]handles.Handle{}}
	c.Report, c.Call = m.Report, func(_, _, _, _ uintptr) {}
	c.Parent = func(handles.Handle) handles.Handle { return 0 }
	adapter := must(m.AdapterGet())[0]
	platform := must(m.PlatformGet(adapter))[0]
	device := must(m.DeviceGet(platform, ur.DeviceTypeGPU))[0]
	for _, h := range []handles.Handle{handles.Handle(adapter), handles.Handle(platform), handles.Handle(device)} {
		c.seen[h.Kind()] = []handles.Handle{h}
	}
	context := must(m.ContextCreate([]ur.Device{device}, nil))
	program := must(m.ProgramCreateWithIL(context, []byte("any"), nil))
	must(0, m.ProgramBuild(context, program, ""))
	must(0, m.EnqueueEventsWait(must(m.QueueCreate(context, device, nil)), nil, new(ur.Event)))
	must(m.MemBufferCreate(context, ur.MemFlagReadWrite, 4096, nil))
	c.device = word(must(m.USMDeviceAlloc(context, device, nil, 0, 4096)).Addr())
	c.noteHandles()
	return c
}

func formsWithFrames() (forms []Form) {
	for form := range Form(len(signatures)) {
		if form.Function() != 0 {
			forms = append(forms, form)
		}
	}
	return forms
}

func TestRandomArgumentsFromCNeverPanic(t *testing.T) {
	t.Parallel()
	arena, forms, succeeded := newArena(t), formsWithFrames(), map[Form]bool{}
	for seed := range uint64(50) {
		m := urmock.Open(urmock.WithWatchdog(time.Second), urmock.WithListener(func(f finding.Finding) {
			assert.NotEqual(t, finding.Panic, f.Kind, "seed %d: %v", seed, f)
		}))
		m.On.GraphDumpContentsExp.Fail(ur.ErrUnknown) // It would write a file with a random path.
		c := newCareless(seed, arena, m)
		for range 300 {
			form := forms[c.IntN(len(forms))]
			if c.call(form) == ur.Success {
				succeeded[form] = true
			}
		}
		assert.Error(t, m.Close(), "such a program has findings")
	}
	assert.Greater(t, len(succeeded), 60, "the arguments must be good enough to get past the checks")
}
