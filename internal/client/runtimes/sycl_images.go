package runtimes

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// imageSections starts the name of each section in which DPC++ keeps device images. The target follows.
const imageSections = "__CLANG_OFFLOAD_BUNDLE__sycl-"

// ImagesIn returns the SPIR-V modules that DPC++ has put into a program or a library. It leaves
// out whatever it cannot read, such as images that are compressed, and those whose
// [spirv.Checksum] is in except.
func ImagesIn(path string, except ...uint64) (modules []*spirv.Module) {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // It is only read.
	for _, section := range file.Sections {
		if !strings.HasPrefix(section.Name, imageSections) {
			continue
		}
		data, _ := section.Data()
		for len(data) > 0 {
			size := moduleSize(data)
			if !slices.Contains(except, spirv.Checksum(data[:size])) {
				if module, err := spirv.Parse(data[:size]); err == nil {
					modules = append(modules, module)
				}
			}
			for data = data[max(size, 1):]; len(data) > 0 && !spirv.HasMagic(data); {
				data = data[1:]
			}
		}
	}
	return modules
}

// moduleSize returns the length of the SPIR-V at the start of data, or 0 if there is none. SPIR-V does not
// state its length, but neither padding nor the next module's magic number is an instruction.
func moduleSize(data []byte) int {
	const word, header = 4, 20
	if len(data) < header || !spirv.HasMagic(data) {
		return 0
	}
	size := header
	for len(data)-size >= word && !spirv.HasMagic(data[size:]) {
		length := word * int(binary.LittleEndian.Uint32(data[size:])>>16)
		if length == 0 || length > len(data)-size {
			break
		}
		size += length
	}
	return size
}
