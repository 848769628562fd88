package opencl

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// binaryMagic and a byte for its [ur.ProgramBinaryType] precede UR's binary, which does not
// say whether it is an object, a library or an executable. Without them it is an object.
const binaryMagic = "urmock OpenCL 1"

// binary is UR's, with its type.
type binary struct {
	kind ur.ProgramBinaryType
	code []byte
}

func (d *Driver) createProgramWithBinary(c ur.Context, devices list[ur.Device], lengths, addresses, statuses uintptr) (ur.Program, error) {
	count := len(devices)
	if count == 0 || lengths == 0 || addresses == 0 {
		return 0, cl.InvalidValue
	}
	p := &program{loadedAs: map[ur.Device]ur.ProgramBinaryType{}}
	binaries, verdicts := make([][]byte, count), make([]cl.Status, count)
	for i, size := range cabi.Slice[int](lengths, count) {
		var b binary
		b, verdicts[i] = binaryAt(cabi.Slice[uintptr](addresses, count)[i], size)
		binaries[i], p.loadedAs[devices[i]] = b.code, b.kind
	}
	copy(cabi.Slice[cl.Status](statuses, count), verdicts)
	if worst := cmp.Or(verdicts...); worst != 0 {
		return 0, worst
	}
	h, err := d.mock.ProgramCreateWithBinary(c, devices, binaries, nil)
	if err != nil {
		return 0, err
	}
	record(d, &d.programs, h, p)
	if err := d.mock.ProgramAllowLinkingExt(h); err != nil {
		discard(d, h)
		return 0, err
	}
	return h, nil
}

func binaryAt(address uintptr, size int) (binary, cl.Status) {
	switch {
	case address == 0 || size == 0:
		return binary{}, cl.InvalidValue
	case size < 0 || size > spirv.MaxModuleSize:
		return binary{}, cl.InvalidBinary
	}
	b := binary{ur.ProgramBinaryTypeCompiledObject, cabi.Slice[byte](address, size)}
	if rest, typed := bytes.CutPrefix(b.code, []byte(binaryMagic)); typed && len(rest) > 0 {
		b = binary{ur.ProgramBinaryType(rest[0]), rest[1:]}
	}
	known := b.kind != ur.ProgramBinaryTypeNone && b.kind <= ur.ProgramBinaryTypeExecutable
	return b, when(!known || !sim.IsBinary(b.code), cl.InvalidBinary)
}

// binaryType returns a program's binary type on a device, given the type that UR reports.
func (d *Driver) binaryType(h ur.Program, device ur.Device, inUR ur.ProgramBinaryType) ur.ProgramBinaryType {
	if inUR == ur.ProgramBinaryTypeCompiledObject {
		return cmp.Or(d.programOf(h).loadedAs[device], inUR)
	}
	return inUR
}

func (d *Driver) askBinaryType(h ur.Program, device ur.Device) ur.ProgramBinaryType {
	return d.binaryType(h, device, ask(d, h, info.ProgramBuildBinaryType.For(device)))
}

// binarySizes turns the sizes of UR's binaries into those of the driver's.
func binarySizes(sizes []int) (answer, error) {
	for i, size := range sizes {
		sizes[i] = when(size > 0, len(binaryMagic)+1+size)
	}
	return array(sizes)
}

// scatterBinaries answers the one query whose buffer holds pointers to other buffers.
func (d *Driver) scatterBinaries(h ur.Program, r reply) error {
	sizes := ask(d, h, info.ProgramBinarySizes)
	if r.value != 0 {
		if r.size < len(sizes)*wordSize {
			return cl.InvalidValue
		}
		joined, err := forward(d, h, info.ProgramBinaries)
		if err != nil {
			return err
		}
		devices := ask(d, h, info.ProgramDevices)
		for i, to := range cabi.Slice[uintptr](r.value, len(sizes)) {
			code := joined[:min(sizes[i], len(joined))]
			if len(code) > 0 {
				whole := slices.Concat([]byte(binaryMagic), []byte{byte(d.askBinaryType(h, devices[i]))}, code)
				copy(cabi.Slice[byte](to, len(whole)), whole)
			}
			joined = joined[len(code):]
		}
	}
	store(cabi.At[int](r.total), len(sizes)*wordSize)
	return nil
}
