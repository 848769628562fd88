package sim_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// arguments makes values for random calls: tame ones, which are likely to be accepted,
// and wild ones.
type arguments struct {
	*rand.Rand
	rig     *rig
	foreign *handles.Table
	// known holds the handles and pointers that calls gave, by type, oldest first.
	known    map[reflect.Type][]reflect.Value
	virtual  ur.Ptr
	callBack func()
	// isConcurrent keeps the host away from memory that a command may be using.
	isConcurrent bool

	// entry is what is being called, result what it gives first, and favourite a number that many of its arguments get.
	entry string
	// pages is memory that can be registered.
	pages     []byte
	result    reflect.Type
	favourite int
}

var cube = ur.ImageDesc{Type: ur.MemTypeImage3D, Width: 8, Height: 8, Depth: 8}

// newArguments starts with the objects that chance would take long to make.
func newArguments(r *rig, seed uint64) *arguments {
	a := &arguments{pages: pages(granule), Rand: rand.New(rand.NewPCG(seed, 0)), rig: r, foreign: handles.NewTable(), known: map[reflect.Type][]reflect.Value{}}
	inGo := r.programOf([]byte("go"))
	r.ok(r.ProgramBuild(r.context, inGo, ""))
	p := inGo
	if r.Sim != nil {
		p = r.linkedScale()
	}
	k := r.kernelIn(p, "scale", r.deviceMemory(4096))
	a.keep(r.adapter, got(r.PlatformGet(r.adapter))[0], r.device, r.context, r.queue, r.newQueue(outOfOrder))
	a.keep(inGo, p, k, r.deviceMemory(4096), r.bufferOf(counting(4096)))
	if image, err := r.MemImageCreate(r.context, 0, &byteTexels, &cube, ur.Ptr{}); err == nil {
		shaded, sampler := r.kernelIn(inGo, "shade", image), got(r.SamplerCreate(r.context, &ur.SamplerDesc{}))
		r.ok(r.KernelSetArgSampler(shaded, 1, nil, sampler))
		r.ok(r.KernelSetArgLocal(shaded, 2, 4, nil))
		a.keep(image, shaded, sampler)
	}
	if texels, err := r.BindlessImagesImageAllocateExp(r.context, r.device, &byteTexels, &cube); err == nil {
		a.keep(texels)
	}
	if mipmap, err := r.BindlessImagesImageAllocateExp(r.context, r.device, &oneFloat, &pyramid); err == nil {
		a.keep(mipmap)
	}
	if start, err := r.VirtualMemReserve(r.context, ur.Ptr{}, 4*granule); err == nil {
		physical := got(r.PhysicalMemCreate(r.context, r.device, granule, nil))
		r.ok(r.VirtualMemMap(r.context, start, granule, physical, 0, ur.VirtualMemAccessFlagReadWrite))
		a.virtual = start
		a.keep(start, physical)
	}
	if b, err := r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{IsUpdatable: true}); err == nil {
		var node ur.CommandBufferCommand
		r.ok(r.CommandBufferAppendKernelLaunchExp(b, k, []int{0}, []int{4}, nil, nil, nil, nil, nil, nil, &node))
		r.ok(r.CommandBufferFinalizeExp(b))
		a.keep(b, node, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{IsUpdatable: true})))
	}
	return a
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (a *arguments) keep(values ...any) {
	for _, v := range values {
		a.remember(reflect.ValueOf(v))
	}
}

func (a *arguments) collect(args, results []reflect.Value) {
	for _, arg := range args {
		if arg.Kind() == reflect.Pointer && !arg.IsNil() && !arg.Elem().IsZero() {
			a.remember(reflect.ValueOf(arg.Elem().Interface()))
		}
	}
	for _, result := range results {
		a.remember(result)
	}
}

type handle interface{ Kind() handles.Kind }

func (a *arguments) remember(v reflect.Value) {
	switch value := v.Interface().(type) {
	case ur.Ptr:
		if _, _, isHost := value.Host(); isHost && a.isConcurrent {
			return
		}
	case handle, ur.NativeHandle, ur.ImageMemNativeHandle, ur.ImageNativeHandle:
	case []ur.Device:
		for _, d := range value {
			a.keep(d)
		}
		return
	default:
		return
	}
	if !slices.ContainsFunc(a.known[v.Type()], v.Equal) {
		a.known[v.Type()] = append(a.known[v.Type()], v)
	}
}

func (a *arguments) prepare(entry string, result reflect.Type) {
	a.entry, a.result, a.favourite = entry, result, pick(a.Rand, 1, 4, 8, 16, 256)
	if strings.Contains(entry, "Virtual") || strings.Contains(entry, "Physical") || strings.Contains(entry, "Register") {
		a.favourite = granule
	}
}

// Sizes between these and the tame ones would make long jobs that are legal.
var wildNumbers = []int{0, -1, -4, -granule, 3, 255, 4097, 1 << 40, 1 << 44, 1<<44 + granule, 1 << 62, math.MaxInt, math.MaxInt - 3, math.MinInt}

func (a *arguments) number(wild bool) int {
	if wild {
		return pick(a.Rand, wildNumbers...)
	}
	if strings.Contains(a.entry, "Rect") {
		return pick(a.Rand, 0, 0, 0, a.favourite)
	}
	return pick(a.Rand, 0, 0, 1, 2, a.favourite, a.favourite, a.favourite)
}

func (a *arguments) value(of reflect.Type, wild bool) reflect.Value {
	v := reflect.New(of).Elem()
	switch zero := v.Interface().(type) {
	case ur.RectOffset, []ur.Event, []ur.Extension, []ur.CommandBufferSyncPoint, []ur.KernelLaunchProperty, *ur.Event, *ur.CommandBufferCommand:
		if wild || a.IntN(3) == 0 {
			a.fill(v, wild)
		}
	case ur.Object:
		v.SetUint(uint64(a.handle(reflect.TypeFor[ur.Kernel](), handles.Kernel, wild)))
	case handle:
		v.SetUint(uint64(a.handle(of, zero.Kind(), wild)))
	case ur.NativeHandle:
		v.Set(reflect.ValueOf(a.native(wild)))
	case ur.ImageMemNativeHandle, ur.ImageNativeHandle:
		a.fillOr(v, wild, a.recent(of, 4).Interface())
	case ur.RectRegion:
		a.fillOr(v, wild, ur.RectRegion{Width: pick(a.Rand, 1, 4), Height: pick(a.Rand, 1, 2), Depth: pick(a.Rand, 1, 2)})
	case *ur.ImageFormat:
		a.fillOr(v, wild, &byteTexels)
	case *ur.ImageDesc:
		a.fillOr(v, wild, &cube)
	case ur.Ptr:
		v.Set(reflect.ValueOf(a.pointer(wild)))
		if strings.Contains(a.entry, "egister") && !wild {
			v.Set(reflect.ValueOf(ur.PtrTo(a.pages)))
		}
	case string:
		v.SetString(pick(a.Rand, "", "scale", "increment", "declared", "shade", "bias", "bias", "spir64", "-create-library"))
		if a.entry == "GraphDumpContentsExp" {
			v.SetString(pick(a.Rand, "", os.DevNull))
		}
	case []byte:
		v.SetBytes(a.bytes(wild))
	case ur.LoggerCallback:
		v.Set(reflect.ValueOf(ur.LoggerCallback(func(ur.LoggerLevel, string) {})))
	default:
		a.fill(v, wild)
	}
	return v
}

// fill gives v a value by its kind.
func (a *arguments) fill(v reflect.Value, wild bool) {
	of := v.Type()
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(a.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(int64(a.number(wild)))
	case v.CanUint() && wild:
		v.SetUint(uint64(pick(a.Rand, a.number(true), 1<<a.IntN(32), a.IntN(64))))
	case v.CanUint():
		v.SetUint(pick(a.Rand, namedValues(of)...))
	case wild && kind != reflect.Struct && a.IntN(4) == 0:
	case kind == reflect.Pointer && of.Elem().Kind() != reflect.Struct:
		v.Set(reflect.New(of.Elem()))
	case kind == reflect.Pointer && a.IntN(8) != 0:
		v.Set(a.value(of.Elem(), wild).Addr())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(of, 0, 0))
		for range a.length(wild) {
			v.Set(reflect.Append(v, a.value(of.Elem(), wild && a.IntN(2) == 0)))
		}
	case kind == reflect.Struct:
		for i := range of.NumField() {
			if isWild := wild && a.IntN(of.NumField()) < 2; isWild || !isOptional(of.Field(i)) || a.IntN(4) == 0 {
				v.Field(i).Set(a.value(of.Field(i).Type, isWild))
			}
		}
	case kind == reflect.Func:
		v.Set(reflect.MakeFunc(of, func([]reflect.Value) (results []reflect.Value) {
			a.callBack()
			for result := range of.Outs() {
				results = append(results, reflect.Zero(result))
			}
			return results
		}))
	case of == reflect.TypeFor[ur.Extension]():
		v.Set(a.value(pick(a.Rand, reflect.TypeFor[*ur.USMPoolLimitsDesc](), reflect.TypeFor[*ur.USMDeviceDesc]()), wild))
	case of == reflect.TypeFor[error]():
		v.Set(reflect.ValueOf(ur.ErrUnknown))
	}
}

func (a *arguments) fillOr(v reflect.Value, wild bool, usual any) {
	v.Set(reflect.ValueOf(usual))
	if wild || a.IntN(3) == 0 {
		a.fill(v, wild)
	}
}

func isOptional(field reflect.StructField) bool {
	return field.Name != "NewWorkDim" && slices.ContainsFunc([]string{"Pitch", "Num", "New", "Align"}, func(word string) bool {
		return strings.Contains(field.Name, word)
	})
}

func (a *arguments) length(wild bool) int {
	if wild {
		return a.IntN(5)
	}
	return pick(a.Rand, 0, 1, 1, 1, 1, 2)
}

var namedValueCache sync.Map

// namedValues returns the values of an enum, some of a set of flags, or small numbers.
func namedValues(of reflect.Type) (values []uint64) {
	if known, ok := namedValueCache.Load(of); ok {
		return known.([]uint64)
	}
	v := reflect.New(of).Elem()
	switch {
	case strings.HasSuffix(of.Name(), "Flags"):
		values = []uint64{0, 0, 1, 1, 1, 2, 2, 3, 4, 8, 16, 32}
	case of.Implements(reflect.TypeFor[fmt.Stringer]()):
		for _, first := range []uint64{0, 0x1000, 0x2000, 0x30100} {
			for n := first; n < first+0x100; n++ {
				v.SetUint(n)
				if strings.HasPrefix(fmt.Sprint(v), "UR_") {
					values = append(values, n)
				}
			}
		}
	}
	if values == nil {
		values = []uint64{0, 0, 0, 1, 1, 2, 7}
	}
	namedValueCache.Store(of, values)
	return values
}

func (a *arguments) recent(of reflect.Type, count int) reflect.Value {
	known := a.known[of]
	if len(known) == 0 {
		return reflect.Zero(of)
	}
	return pick(a.Rand, known[max(len(known)-count, 0):]...)
}

func (a *arguments) handle(of reflect.Type, kind handles.Kind, wild bool) handles.Handle {
	table := a.rig.Handles
	if wild {
		stale := table.New(kind)
		a.rig.ok(table.Release(stale, kind))
		old := handles.Handle(a.recent(of, math.MaxInt).Uint())
		return pick(a.Rand, 0, 1, stale, old, old, old+1<<20, table.New(kind), a.foreign.New(kind), handles.Handle(a.rig.queue), handles.Handle(a.rig.device))
	}
	var live []handles.Handle
	for _, v := range a.known[of] {
		if h := handles.Handle(v.Uint()); table.Peek(h, kind) != nil {
			live = append(live, h)
		}
	}
	// Objects agree with each other more often if most have one context and device.
	isHome := kind == handles.Context || kind == handles.Device
	switch {
	case len(live) == 0:
		a.remember(reflect.ValueOf(table.New(kind)).Convert(of))
		return handles.Handle(a.recent(of, 1).Uint())
	case isHome && a.IntN(5) != 0 && !strings.Contains(a.entry, "Release") && !strings.Contains(a.entry, "P2P"):
		return live[0]
	}
	return pick(a.Rand, live...)
}

func (a *arguments) native(wild bool) ur.NativeHandle {
	old := a.recent(reflect.TypeFor[ur.NativeHandle](), 64).Interface().(ur.NativeHandle)
	made, wraps := reflect.TypeAssert[handle](reflect.Zero(a.result))
	switch {
	case wild:
		return pick(a.Rand, 0, 1, old, old+1, ur.NativeHandle(a.pointer(false).Addr()))
	case wraps && made.Kind() != 0 && a.rig.Sim != nil:
		return friend.Of(a.rig.Sim).NativeOf(a.handle(a.result, made.Kind(), false))
	}
	return old
}

func (a *arguments) pointer(wild bool) ur.Ptr {
	known := a.recent(reflect.TypeFor[ur.Ptr](), pick(a.Rand, 2, math.MaxInt)).Interface().(ur.Ptr)
	host := ur.PtrTo(make([]byte, 4096))
	switch {
	case wild:
		return pick(a.Rand, ur.Ptr{}, ur.PtrAt(8), ur.PtrFromC(8), ur.PtrElsewhere(1<<13), ur.PtrTo([]byte{}), ur.PtrTo([]byte{1}),
			host.Add(a.number(true)), known.Add(a.number(true)), known.Add(granule))
	case strings.HasPrefix(a.entry, "Virtual") && a.IntN(2) == 0:
		return a.virtual.Add(a.IntN(3) * granule)
	case strings.HasPrefix(a.entry, "Bindless") && a.IntN(2) == 0:
		return ur.PtrAt(a.recent(reflect.TypeFor[ur.ImageMemNativeHandle](), 4).Uint())
	case strings.HasSuffix(a.entry, "Create"):
		return pick(a.Rand, ur.Ptr{}, ur.Ptr{}, host, known)
	}
	return pick(a.Rand, known, known, known, host)
}

var modules = sync.OnceValue(func() [][]byte {
	return [][]byte{got(os.ReadFile("testdata/scale.spv")), got(os.ReadFile("testdata/offset.spv")), []byte("go"), []byte("go")}
})

func (a *arguments) bytes(wild bool) []byte {
	switch {
	case strings.HasPrefix(a.entry, "ProgramCreate"):
		module := bytes.Clone(pick(a.Rand, modules()...))
		if wild {
			return module[:a.IntN(len(module))]
		}
		return module
	case wild:
		return pick(a.Rand, nil, []byte{}, counting(1), counting(3), counting(4097))
	case strings.Contains(a.entry, "Get"):
		return make([]byte, 1024)
	}
	return counting(pick(a.Rand, 1, 4, 4, 8))
}
