// Package alias writes a shared library that has no code. It only gives names to functions that
// are in the process already, so that a runtime which looks for them in a certain library
// finds ours, while the program's own calls to the same names go where they did.
package alias

import (
	"debug/elf"
	"encoding/binary"
)

// Library describes one.
type Library struct {
	// Name is what dlopen finds it by once it is loaded.
	Name string
	// Needs, unless empty, is the path of a library in which dlsym finds all other names.
	Needs     string
	Machine   elf.Machine
	Functions []Function
}

// Function is a name, and the address that it stands for.
type Function struct {
	Name    string
	Address uintptr
}

// headers is the start of the file. It loads all of the file, and asks for no executable stack.
type headers struct {
	file                 elf.Header64
	load, dynamic, stack elf.Prog64
}

// Bytes returns the library's file, which is 64-bit and little-endian.
func (l Library) Bytes() []byte {
	names := []byte{0}
	name := func(text string) uint64 {
		start := len(names)
		names = append(append(names, text...), 0)
		return uint64(start)
	}
	// The hash table has one bucket, whose chain runs from the last symbol to the first.
	count := uint32(len(l.Functions))
	symbols, hash := []elf.Sym64{{}}, []uint32{1, count + 1, count, 0}
	for i, f := range l.Functions {
		symbols = append(symbols, elf.Sym64{
			Name: uint32(name(f.Name)), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: uint16(elf.SHN_ABS), Value: uint64(f.Address),
		})
		hash = append(hash, uint32(i))
	}
	dynamic := []elf.Dyn64{{Tag: int64(elf.DT_SONAME), Val: name(l.Name)}}
	if l.Needs != "" {
		dynamic = append(dynamic, elf.Dyn64{Tag: int64(elf.DT_NEEDED), Val: name(l.Needs)})
	}

	file := make([]byte, binary.Size(headers{}))
	place := func(tag elf.DynTag, table any) {
		dynamic = append(dynamic, elf.Dyn64{Tag: int64(tag), Val: uint64(len(file))})
		file = appendAligned(file, table)
	}
	place(elf.DT_SYMTAB, symbols)
	place(elf.DT_HASH, hash)
	place(elf.DT_STRTAB, names)
	dynamic = append(dynamic, elf.Dyn64{Tag: int64(elf.DT_STRSZ), Val: uint64(len(names))}, elf.Dyn64{Tag: int64(elf.DT_SYMENT), Val: elf.Sym64Size}, elf.Dyn64{})
	dynamicAt := uint64(len(file))
	file = appendAligned(file, dynamic)
	copy(file, appendAligned(nil, l.headers(dynamicAt, uint64(len(file)))))
	return file
}

func (l Library) headers(dynamicAt, size uint64) headers {
	const (
		readWrite   = uint32(elf.PF_R | elf.PF_W)
		largestPage = 1 << 16
	)
	headerSize := binary.Size(elf.Header64{})
	return headers{
		file: elf.Header64{
			Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
			Type:  uint16(elf.ET_DYN), Machine: uint16(l.Machine), Version: uint32(elf.EV_CURRENT),
			Ehsize: uint16(headerSize), Phoff: uint64(headerSize), Phentsize: uint16(binary.Size(elf.Prog64{})), Phnum: 3,
		},
		load: elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: readWrite, Filesz: size, Memsz: size, Align: largestPage},
		dynamic: elf.Prog64{
			Type: uint32(elf.PT_DYNAMIC), Flags: readWrite, Off: dynamicAt, Vaddr: dynamicAt, Filesz: size - dynamicAt, Memsz: size - dynamicAt, Align: 8,
		},
		stack: elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: readWrite},
	}
}

// appendAligned appends a value of fixed size, and pads the file to a whole word.
func appendAligned(file []byte, value any) []byte {
	file, _ = binary.Append(file, binary.LittleEndian, value) // It fails only for other values.
	return append(file, make([]byte, -len(file)&7)...)
}
