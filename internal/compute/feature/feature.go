// Package feature finds where SPIR-V kernels use an optional feature that a device lacks.
package feature

import (
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur/info"
)

// Feature is something that a device may lack, and that a kernel's code shows it to need.
type Feature string

// The features, by the names that reports give them.
const (
	FP64     Feature = "double precision (fp64)"
	FP16     Feature = "half precision (fp16)"
	Atomic64 Feature = "64-bit atomics"
)

// LackedBy returns the features that a device does not have.
func LackedBy(d *profile.Device) (lacked []Feature) {
	if profile.Get(d, info.DeviceDoubleFPConfig) == 0 {
		lacked = append(lacked, FP64)
	}
	if profile.Get(d, info.DeviceHalfFPConfig) == 0 {
		lacked = append(lacked, FP16)
	}
	if !profile.Get(d, info.DeviceAtomic64) {
		lacked = append(lacked, Atomic64)
	}
	return lacked
}

func (f Feature) isUsedBy(v *spirv.Value) bool {
	switch f {
	case FP64:
		return handlesFloat(v, 64)
	case FP16:
		return handlesFloat(v, 16)
	case Atomic64:
		return isAtomic(v.Op) && v.Args[0].Type.Kind == spirv.KindPointer && v.Args[0].Type.Elem.Bits == 64
	}
	return false
}

// handlesFloat reports whether an instruction takes or gives floats of a width. A pointer to them
// does not count, as vload_half works on every device, nor does a struct that is only passed on.
func handlesFloat(v *spirv.Value, bits int) bool {
	// Unoptimized code saves even the parameters that it never reads. A load shows those that it does.
	if v.Op == spirv.OpStore && v.Args[0].Op == spirv.OpVariable && v.Args[0].Block != nil {
		return false
	}
	is := func(t *spirv.Type) bool { return t.Scalar().Kind == spirv.KindFloat && t.Scalar().Bits == bits }
	for _, arg := range v.Args {
		if is(arg.Type) {
			return true
		}
	}
	return is(v.Type)
}

func isAtomic(op spirv.Op) bool {
	return op >= spirv.OpAtomicLoad && op <= spirv.OpAtomicXor ||
		op == spirv.OpAtomicFAddEXT || op == spirv.OpAtomicFMinEXT || op == spirv.OpAtomicFMaxEXT
}
