package runtimes

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// subBuffers finds the ends of the SYCL runtime's sub-buffers. The runtime asks for only
// as many bytes as an accessor's range has, yet the kernel adds the accessor's offset and
// steps by whole rows. So each is made to reach its parent's end, and a kernel gets less
// of it if the accessor's other arguments tell how much.
type subBuffers struct {
	mock *urmock.Mock
	// unoptimized is set once the runtime builds a program with -O0.
	unoptimized atomic.Bool
	// known maps each sub-buffer to its [*subBuffer].
	known sync.Map
	// accessors maps a kernel to the [*accessor] whose arguments it is being given.
	accessors sync.Map
}

type subBuffer struct {
	// origin is the offset in the parent, and asked the size that the runtime asked for.
	origin, asked int
	// element is the size of the first kernel's elements. The runtime uses the sub-buffer
	// again for as many elements of any size, and then asked says nothing.
	element atomic.Int64
}

// accessor is an argument that is a sub-buffer, and the values that have followed it.
type accessor struct {
	index uint32
	asked int
	// element is the size of what the kernel's pointer points at.
	element int
	reused  bool
	values  [][]int
}

func (r *SYCL) watchSubBuffers() {
	s, on := &subBuffers{mock: r.mock}, r.mock.On
	r.subBuffers = s
	on.PlatformGetBackendOption.After(func(call *ur.PlatformGetBackendOptionParams) error {
		s.unoptimized.CompareAndSwap(false, call.FrontendOption == "-O0")
		return nil
	})
	// An adapter of the runtime's own has turned -O0 into its driver's option.
	noteOptions := func(options string) {
		s.unoptimized.CompareAndSwap(false, slices.ContainsFunc(strings.Fields(options), func(option string) bool {
			return option == "-cl-opt-disable" || option == "-ze-opt-disable"
		}))
	}
	on.ProgramBuild.After(func(call *ur.ProgramBuildParams) error { noteOptions(call.Options); return nil })
	on.ProgramBuildExp.After(func(call *ur.ProgramBuildExpParams) error { noteOptions(call.Options); return nil })
	on.ProgramCompile.After(func(call *ur.ProgramCompileParams) error { noteOptions(call.Options); return nil })
	watchKernels := sync.OnceFunc(func() {
		on.KernelSetArgMemObj.After(s.beginAccessor)
		on.KernelSetArgValue.After(s.continueAccessor)
		on.MemRelease.After(s.forget)
	})
	on.MemBufferPartition.Around(func(call *ur.MemBufferPartitionParams, next func() error) error {
		if call.Region == nil || !r.IsCalling() {
			return next()
		}
		watchKernels()
		return s.widen(call, next)
	})
}

func (s *subBuffers) widen(call *ur.MemBufferPartitionParams, partition func() error) error {
	asked := call.Region
	defer func() { call.Region = asked }()
	// A bad parent or region is left for the call itself to refuse.
	if size, err := info.Get(s.mock.Sim, call.Buffer, info.MemSize); err == nil {
		region := *asked
		region.Size = max(region.Size, size-region.Origin)
		call.Region = &region
	}
	err := partition()
	if err == nil {
		s.known.Store(call.Mem, &subBuffer{origin: asked.Origin, asked: asked.Size})
	}
	return err
}

func (s *subBuffers) forget(call *ur.MemReleaseParams) error {
	if s.mock.Handles.Peek(handles.Handle(call.Mem), handles.Mem) == nil {
		s.known.Delete(call.Mem)
	}
	return nil
}

func (s *subBuffers) beginAccessor(call *ur.KernelSetArgMemObjParams) error {
	s.accessors.Delete(call.Kernel)
	_ = friend.Of(s.mock.Sim).NarrowArg(call.Kernel, call.ArgIndex, 0) // A bad kernel is left for the call itself to refuse.
	if stored, ok := s.known.Load(call.ArgValue); ok {
		part, element := stored.(*subBuffer), int64(s.pointee(call.Kernel, call.ArgIndex))
		if first := part.element.CompareAndSwap(0, element); part.element.Load() == element {
			s.accessors.Store(call.Kernel, &accessor{index: call.ArgIndex, asked: part.asked, element: int(element), reused: !first})
		}
	}
	return nil
}

func (s *subBuffers) pointee(kernel ur.Kernel, index uint32) int {
	param, _ := s.mock.Sim.KernelGetParamExt(kernel, index) // A bad index is left for the call itself to refuse.
	return param.Pointee
}

// continueAccessor relies on the runtime to set a kernel's arguments in order, under a lock.
func (s *subBuffers) continueAccessor(call *ur.KernelSetArgValueParams) error {
	stored, _ := s.accessors.LoadAndDelete(call.Kernel)
	a, ok := stored.(*accessor)
	if !ok || len(call.ArgValue)%8 != 0 || int(call.ArgIndex-a.index) != len(a.values)+1 {
		return nil
	}
	if s.pointee(call.Kernel, call.ArgIndex) == 0 {
		return nil // Ranges and offsets are structs, so this is a number of the kernel's own.
	}
	var words []int
	for word := range slices.Chunk(call.ArgValue, 8) {
		words = append(words, int(binary.NativeEndian.Uint64(word)))
	}
	a.values = append(a.values, words)
	if size := a.size(s.unoptimized.Load()); size > 0 {
		_ = friend.Of(s.mock.Sim).NarrowArg(call.Kernel, a.index, size) // If it is too large, the values were no accessor's.
	} else if len(a.values) < accessorValues {
		s.accessors.Store(call.Kernel, a)
	}
	return nil
}

// accessorValues are an accessor's range, its buffer's range and its offset. An optimised
// kernel has only those that it uses, and only their values tell them from its own.
const accessorValues = 3

// size returns the bytes that a kernel may reach, or zero if the values do not tell.
func (a *accessor) size(unoptimized bool) int {
	switch first := a.values[0]; {
	case slices.Equal(first, []int{0}):
		return a.asked // No range is zero, so this is the offset of an accessor with one dimension.
	case len(a.values) == accessorValues:
		return a.sizeByAll(unoptimized)
	case len(a.values) == accessorValues-1 && !unoptimized:
		return a.sizeByRange(first, a.values[1])
	}
	return 0
}

// sizeByAll is [accessor.size] for a kernel that has all three values.
func (a *accessor) sizeByAll(unoptimized bool) int {
	accessed, whole, offset := a.values[0], a.values[1], a.values[2]
	if len(whole) != len(accessed) || len(offset) != len(accessed) {
		return 0
	}
	element, count := a.asked, 1
	for i := range accessed {
		if accessed[i] <= 0 || element%accessed[i] != 0 || offset[i]+accessed[i] > whole[i] {
			return 0
		}
		element, count = element/accessed[i], count*whole[i]
	}
	// All pointers of an unoptimised kernel are to bytes, so they do not tell a view of
	// bytes from the wider elements that it was made of.
	if element == 1 && a.reused || !unoptimized && element != a.element {
		return 0
	}
	return element * count
}

// sizeByRange is [accessor.size] for an optimised kernel that has one range and an offset. An
// offset is below a range, which the buffer's range never is below the accessor's.
func (a *accessor) sizeByRange(extent, offset []int) int {
	if len(offset) != len(extent) {
		return 0
	}
	size := a.element
	for i := range extent {
		if offset[i] < 0 || offset[i] >= extent[i] {
			return 0
		}
		size *= extent[i]
	}
	// To find a row, a kernel needs the buffer's range. With one dimension it may have either.
	isWhole := size == a.asked && slices.Max(offset) == 0
	if isWhole || len(extent) > 1 && size > a.asked && a.element > 1 {
		return size
	}
	return 0
}
