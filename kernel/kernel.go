// Package kernel lets a test write device kernels in Go.
//
// A kernel is a function of a work-item and a struct whose fields are the
// kernel's parameters, in order:
//
//	saxpy := kernel.New("saxpy", func(it *kernel.Item, args struct {
//		A    float32
//		X, Y kernel.Global[float32]
//	}) {
//		i := it.GlobalID(0)
//		args.Y.Store(i, args.A*args.X.Load(i)+args.Y.Load(i))
//	})
//
// Every access goes through the same checker as SPIR-V kernels, which reports
// bad indices, freed and uninitialised memory, races between work-items and
// divergent barriers, each with its Go source line. A panic fails the launch and
// is reported with its work-item.
//
// Work-items run one at a time, in the same order on every run, so a kernel may
// use the test's variables without locks.
package kernel

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/internal/device/launch"
)

// Kernel is a kernel that a simulated device can be given. One value may serve
// many devices at once.
type Kernel interface{ launch.Kernel }

// Option states something that a kernel needs.
type Option interface{ apply(*launch.Info) }

type option func(*launch.Info)

func (o option) apply(info *launch.Info) { o(info) }

// GroupSize requires launches to have this work-group size.
func GroupSize(x, y, z int) Option {
	return option(func(info *launch.Info) { info.GroupSize = [3]uint64{uint64(x), uint64(y), uint64(z)} })
}

// SubGroupSize requires this sub-group size.
func SubGroupSize(size int) Option {
	return option(func(info *launch.Info) { info.SubGroupSize = uint64(size) })
}

func describe(name string, options []Option) launch.Info {
	info := launch.Info{Name: name}
	for _, o := range options {
		o.apply(&info)
	}
	return info
}

// Declare returns a kernel with no body, for a test that cares only about the
// calls. It takes any arguments, and the memory that it is given counts as
// initialised afterwards.
func Declare(name string, options ...Option) Kernel {
	return launch.Declared(describe(name, options))
}

// New returns a kernel that calls body once for each work-item.
//
// Args is a struct. Each field is a [Global], a [Local], an [Image], a [Sampler],
// or a value that holds no Go pointer: a number, a bool, or an array or struct of
// those. New panics if it is anything else.
func New[Args any](name string, body func(it *Item, args Args), options ...Option) Kernel {
	k := &goKernel{info: describe(name, options)}
	k.learnParams(reflect.TypeFor[Args]())
	k.idle.New = func() any {
		args := new(Args)
		return &run{
			kernel: k,
			args:   unsafe.Pointer(args),
			body:   func(it *Item) { body(it, *args) },
			arrays: make([]array, len(k.info.Params)),
		}
	}
	return k
}

type goKernel struct {
	info    launch.Info
	offsets []uintptr // of each parameter's field
	idle    sync.Pool // of *run
}

func (k *goKernel) Info() *launch.Info { return &k.info }

// parameter is implemented by the field types that are not plain values: [Global], [Local],
// [Image] and [Sampler].
type parameter interface {
	describe() (kind launch.Kind, self, element reflect.Type)
}

func (k *goKernel) learnParams(args reflect.Type) {
	if args.Kind() != reflect.Struct {
		panic(fmt.Sprintf("kernel %s: the arguments are a %s; make them the fields of a struct", k.info.Name, args))
	}
	for field := range args.Fields() {
		param, data := launch.Param{Kind: launch.Value, Size: uint64(field.Type.Size()), Name: field.Name}, field.Type
		if p, ok := reflect.TypeAssert[parameter](reflect.New(field.Type)); ok {
			if kind, self, element := p.describe(); self == field.Type {
				param.Kind, param.Size, data = kind, 8, element
			}
		}
		mustBePlain(data, "kernel "+k.info.Name+": parameter "+field.Name)
		k.info.Params = append(k.info.Params, param)
		k.offsets = append(k.offsets, field.Offset)
	}
}

func mustBePlain(t reflect.Type, subject string) {
	if !isPlain(t) {
		panic(fmt.Sprintf("%s: %s cannot live on a device; use numbers, bools, and arrays or structs of them", subject, t))
	}
}

// isPlain reports whether a type holds no Go pointer.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	}
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}
