package ur

import "github.com/urmock/urmock/handles"

// Extensions returns the extension entry points of api. If it has none, each returns
// [ErrUnsupportedFeature].
func Extensions(api API) ExtensionAPI {
	if extensions, ok := api.(ExtensionAPI); ok {
		return extensions
	}
	return Unimplemented{}
}

// Compiler turns a program's source into SPIR-V for a device, and returns its warnings
// as the log. If it fails, the error's text is the build log.
type Compiler func(device Device, options string) (module []byte, log string, err error)

// Object is a handle of any kind, those of the fronts included.
type Object = handles.Handle

// KernelParamKind says what a kernel's parameter takes.
type KernelParamKind uint8

// The kinds of parameter.
const (
	// KernelParamUnknown is that of a kernel that takes any arguments.
	KernelParamUnknown KernelParamKind = iota
	KernelParamValue
	KernelParamPointer
	KernelParamLocal
	KernelParamImage
	KernelParamSampler
)

// KernelParam describes a kernel's parameter.
type KernelParam struct {
	Kind KernelParamKind
	// Size is the number of bytes that an argument has.
	Size int
	// These are as OpenCL C spells them, such as "in", "float*" and "constant
	// restrict". Each is empty if the program does not say.
	Name, Type, Qualifiers string
	// Pointee is the size of what a SPIR-V kernel's pointer points at, or of a value that is a struct.
	Pointee int
}

// DeviceTraits is what is known of a device beyond UR's queries.
type DeviceTraits struct {
	IsCPU, IsGPU bool
	// GPUIndex is a GPU's place among those of the machine, hidden ones included.
	GPUIndex int
	Tiles    int
	// Temperature is in degrees Celsius.
	Temperature float64
	// MemoryHealth is from 0 to 3: good, degraded, critical, or to be replaced.
	MemoryHealth uint8
	// Pipes and FineGrainSVM are the parts of OpenCL that the device claims.
	Pipes, FineGrainSVM bool
}

// USMRelaxedLimits stands in the chain of a [USMDesc]. It is urmock's own, as UR has no such struct.
type USMRelaxedLimits struct {
	// MaxSize lets the allocation be larger than the device's MAX_MEM_ALLOC_SIZE.
	MaxSize bool
}

// StructureType returns a value that UR does not use.
func (*USMRelaxedLimits) StructureType() StructureType { return 0x7fff0000 }
