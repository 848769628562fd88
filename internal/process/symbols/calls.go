package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// MayHaveDestructors reports whether a module has code that cleans up as its functions
// return, as C++ and Rust do and C does not. One that cannot be read may.
func MayHaveDestructors(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return true
	}
	defer file.Close() //nolint:errcheck // It is only read.
	// C++ that is built without exceptions has no table, but still needs its library.
	libraries, err := file.ImportedLibraries()
	return err != nil || file.Section(".gcc_except_table") != nil ||
		slices.ContainsFunc(libraries, func(name string) bool { return strings.Contains(name, "c++") })
}

// Calls returns the address of the last byte of each call that a module makes to an
// imported function whose symbol matches. It reports whether those are sure to be all:
// they are not if the module takes such a function's address, or is not for x86-64.
func Calls(path string, symbol *regexp.Regexp) (sites []uint64, all bool) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close() //nolint:errcheck // It is only read.
	slots, all := jumpSlots(file, symbol)

	// A stub of the linker's jumps through its slot, perhaps after endbr64 and bnd.
	stubs := map[uint64]bool{}
	for end, target := range operands(file, ".plt", 0xff, 0x25) {
		if slots[target] {
			stubs[end-6], stubs[end-10], stubs[end-11] = true, true, true
		}
	}
	sites = branchesTo(file, stubs)
	return sites, all && (len(slots) == 0 || len(sites) > 0)
}

// DirectCalls is as [Calls], for the module's own functions that start at the given addresses.
// It misses calls through pointers.
func DirectCalls(path string, starts map[uint64]bool) []uint64 {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return branchesTo(file, starts)
}

func branchesTo(file *elf.File, targets map[uint64]bool) (sites []uint64) {
	if len(targets) == 0 {
		return nil
	}
	// These are call, jmp and the conditional jumps. Bytes that only look like one add a site, which is safe.
	opcodes := [][]byte{{0xe8}, {0xe9}}
	for condition := range byte(16) {
		opcodes = append(opcodes, []byte{0x0f, 0x80 + condition})
	}
	for _, opcode := range opcodes {
		for end, target := range operands(file, ".text", opcode...) {
			if targets[target] {
				sites = append(sites, end-1)
			}
		}
	}
	return sites
}

// jumpSlots returns where the dynamic linker puts the addresses of the functions that
// match, and whether only its stubs use them.
func jumpSlots(file *elf.File, symbol *regexp.Regexp) (slots map[uint64]bool, only bool) {
	imports, err := file.DynamicSymbols()
	if err != nil || file.Machine != elf.EM_X86_64 {
		return nil, false
	}
	slots, only = map[uint64]bool{}, true
	for _, section := range file.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 { //nolint:misspell // It is ELF's name.
			continue
		}
		relocations := make([]elf.Rela64, section.Size/uint64(binary.Size(elf.Rela64{})))
		if binary.Read(section.Open(), file.ByteOrder, relocations) != nil {
			return nil, false
		}
		for _, r := range relocations {
			if i := int(elf.R_SYM64(r.Info)) - 1; i >= 0 && i < len(imports) && symbol.MatchString(imports[i].Name) {
				// In a program at a fixed address, a function whose address is taken has its stub's.
				slots[r.Off], only = true, only && elf.R_X86_64(elf.R_TYPE64(r.Info)) == elf.R_X86_64_JMP_SLOT && imports[i].Value == 0
			}
		}
	}
	return slots, only
}

// operands yields the end and the target of each instruction that is an opcode and a
// relative address, in the sections whose names start with prefix.
func operands(file *elf.File, prefix string, opcode ...byte) iter.Seq2[uint64, uint64] {
	return func(yield func(end, target uint64) bool) {
		for _, section := range file.Sections {
			if !strings.HasPrefix(section.Name, prefix) {
				continue
			}
			code, _ := section.Data() // One that cannot be read has no sites.
			for _, rest, found := bytes.Cut(code, opcode); found && len(rest) >= 4; _, rest, found = bytes.Cut(rest, opcode) {
				end := section.Addr + uint64(len(code)-len(rest)) + 4
				if !yield(end, end+uint64(int32(binary.LittleEndian.Uint32(rest)))) {
					return
				}
			}
		}
	}
}
