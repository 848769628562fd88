package spirvtest

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// ImageStep is a use of a bindless 2D image of floats.
type ImageStep uint8

// The steps, by the functions of SYCL that compile to them.
const (
	Fetch           ImageStep = iota // fetch_image on an unsampled handle
	FetchSampled                     // fetch_image on a sampled one
	Sample                           // sample_image
	Write                            // write_image
	SampleLevel                      // sample_mipmap, with the value for its level
	SampleGradients                  // sample_mipmap, with gradients of the value along x and of nothing
)

// Bindless assembles a module that OpenCL C cannot spell, with one kernel:
//
//	kernel void images(global ulong *handles, global int2 *coordinates, global float *values)
//
// Each work-item takes the steps with its own element of each argument. A read stores to the value, and
// a write loads it. A sample takes the coordinates for floats.
func Bindless(steps ...ImageStep) []byte {
	const name, nameEnd, openCL, lod, grad = 'i' | 'm'<<8 | 'a'<<16 | 'g'<<24, 'e' | 's'<<8, 2, 2, 4
	const entry, globalID = 1, 2
	a := assembler{words: []uint32{0x07230203, 0x10400, 0, 1000, 0}, lastID: globalID}
	a.do(spirv.OpMemoryModel, uint32(spirv.AddressingModelPhysical64), openCL)
	a.do(spirv.OpEntryPoint, uint32(spirv.ExecutionModelKernel), entry, name, nameEnd, globalID)
	a.do(spirv.OpDecorate, globalID, uint32(spirv.DecorationBuiltIn), uint32(spirv.BuiltInGlobalInvocationId))

	void, long, float := a.declare(spirv.OpTypeVoid), a.declare(spirv.OpTypeInt, 64, 0), a.declare(spirv.OpTypeFloat, 32)
	long3, float2 := a.declare(spirv.OpTypeVector, long, 3), a.declare(spirv.OpTypeVector, float, 2)
	int2 := a.declare(spirv.OpTypeVector, a.declare(spirv.OpTypeInt, 32, 0), 2)
	image := a.declare(spirv.OpTypeImage, void, uint32(spirv.Dim2D), 0, 0, 0, 0, 0, uint32(spirv.AccessQualifierReadWrite))
	sampled, zero := a.declare(spirv.OpTypeSampledImage, image), a.value(spirv.OpConstant, float, 0)
	var pointers, elements [3]uint32
	for i, element := range []uint32{long, int2, float} {
		pointers[i] = a.declare(spirv.OpTypePointer, uint32(spirv.StorageClassCrossWorkgroup), element)
	}
	input := uint32(spirv.StorageClassInput)
	a.do(spirv.OpVariable, a.declare(spirv.OpTypePointer, input, long3), globalID, input)

	a.do(spirv.OpFunction, void, entry, 0, a.declare(spirv.OpTypeFunction, void, pointers[0], pointers[1], pointers[2]))
	for i, pointer := range pointers {
		elements[i] = a.value(spirv.OpFunctionParameter, pointer)
	}
	a.declare(spirv.OpLabel)
	item := a.value(spirv.OpCompositeExtract, long, a.value(spirv.OpLoad, long3, globalID), 0)
	for i, pointer := range pointers {
		elements[i] = a.value(spirv.OpPtrAccessChain, pointer, elements[i], item)
	}
	handle, at, value := a.value(spirv.OpLoad, long, elements[0]), a.value(spirv.OpLoad, int2, elements[1]), elements[2]
	for _, step := range steps {
		point, detail := a.value(spirv.OpBitcast, float2, at), []uint32{lod, zero}
		switch step {
		case Write:
			a.do(spirv.OpImageWrite, a.value(spirv.OpConvertHandleToImageINTEL, image, handle), at, a.value(spirv.OpLoad, float, value))
			continue
		case Fetch:
			a.do(spirv.OpStore, value, a.value(spirv.OpImageRead, float, a.value(spirv.OpConvertHandleToImageINTEL, image, handle), at))
			continue
		case FetchSampled:
			point = at
		case SampleLevel:
			detail[1] = a.value(spirv.OpLoad, float, value)
		case SampleGradients:
			along := a.value(spirv.OpCompositeConstruct, float2, a.value(spirv.OpLoad, float, value), zero)
			detail = []uint32{grad, along, a.value(spirv.OpCompositeConstruct, float2, zero, zero)}
		}
		source := a.value(spirv.OpConvertHandleToSampledImageINTEL, sampled, handle)
		a.do(spirv.OpStore, value, a.value(spirv.OpImageSampleExplicitLod, float, append([]uint32{source, point}, detail...)...))
	}
	a.do(spirv.OpReturn)
	a.do(spirv.OpFunctionEnd)
	module, _ := binary.Append(nil, binary.LittleEndian, a.words) // Words always have an encoding.
	return module
}

type assembler struct {
	words  []uint32
	lastID uint32
}

func (a *assembler) do(op spirv.Op, operands ...uint32) {
	a.words = append(append(a.words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

// declare adds an instruction that has a result without a type, and returns that.
func (a *assembler) declare(op spirv.Op, operands ...uint32) uint32 {
	a.lastID++
	a.do(op, append([]uint32{a.lastID}, operands...)...)
	return a.lastID
}

// value adds an instruction that has a result of some type, and returns that.
func (a *assembler) value(op spirv.Op, t uint32, operands ...uint32) uint32 {
	a.lastID++
	a.do(op, append([]uint32{t, a.lastID}, operands...)...)
	return a.lastID
}
