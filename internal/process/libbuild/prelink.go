package libbuild

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Go's descriptions of types hold over 100,000 addresses, and the dynamic linker would write each
// of them at every start, which copies hundreds of pages. So the library is linked for an address
// that is nearly always free, and those relocations are applied in the file. They stay in its table,
// past the part that the dynamic linker reads, for when the library is loaded elsewhere.

// prelinkFlags ask for an address that every sanitizer on x86-64 leaves to the program. A system
// that lacks it chooses another. The function is in cmd/liburmock/guest_relocate.c.
const prelinkFlags = "-Wl,-Ttext-segment=0x7e9000000000,-init=guest_relocate"

// deferredCount is the tag of the dynamic entry that counts the relocations which were applied in
// the file. It is in the range that is left to operating systems, and glibc passes over it.
const deferredCount = elf.DT_LOOS + 0x7572

// canPrelink reports whether the linker takes [prelinkFlags], as GNU's do.
func (l Library) canPrelink(ctx context.Context, scratch string) bool {
	return l.compileC(ctx, "-shared", prelinkFlags, "-o", filepath.Join(scratch, "empty.so"), "-x", "c", os.DevNull) == nil
}

// prelink applies the relative relocations of a library that was linked with [prelinkFlags].
func prelink(name string) error {
	image, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	library, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return err
	}
	if err := (linked{library, image}).deferRelocations(); err != nil {
		return fmt.Errorf("prelinking %s: %w", name, err)
	}
	// A process may have the old file mapped, so that is replaced and not overwritten.
	partial := name + ".partial"
	if err := os.WriteFile(partial, image, 0o666); err != nil {
		return err
	}
	return os.Rename(partial, name)
}

// linked is a library's file, whose image may be edited.
type linked struct {
	*elf.File
	image []byte
}

func (f linked) deferRelocations() error {
	dynamicBytes := f.contents(f.SectionByType(elf.SHT_DYNAMIC))
	dynamic := make([]elf.Dyn64, len(dynamicBytes)/binary.Size(elf.Dyn64{}))
	if _, err := binary.Decode(dynamicBytes, f.ByteOrder, dynamic); err != nil {
		return err
	}
	entries := map[elf.DynTag]*elf.Dyn64{}
	for i := range dynamic {
		entries[elf.DynTag(dynamic[i].Tag)] = &dynamic[i]
	}
	// The linker puts the relative relocations first, and counts them. If it has packed them
	// instead, or this has been done before, there is no count.
	start, size, count := entries[elf.DT_RELA], entries[elf.DT_RELASZ], entries[elf.DT_RELACOUNT] //nolint:misspell // It is ELF's name.
	if start == nil || size == nil || count == nil {
		return nil
	}
	if entries[elf.DT_INIT] == nil {
		return errors.New("it has no function to relocate itself")
	}
	table, err := f.at(start.Val, size.Val)
	if err != nil {
		return err
	}
	relative := make([]elf.Rela64, count.Val)
	length, err := binary.Decode(table, f.ByteOrder, relative)
	if err != nil {
		return err
	}
	for _, r := range relative {
		word, err := f.at(r.Off, 8)
		if err != nil {
			return err
		}
		f.ByteOrder.PutUint64(word, uint64(r.Addend))
	}
	copy(table, slices.Concat(table[length:], table[:length]))
	size.Val, count.Tag = size.Val-uint64(length), int64(deferredCount)
	_, err = binary.Encode(dynamicBytes, f.ByteOrder, dynamic)
	return err
}

func (f linked) contents(section *elf.Section) []byte {
	if section == nil {
		return nil
	}
	return f.image[section.Offset:][:section.FileSize]
}

// at returns the bytes of the image that are loaded at an address.
func (f linked) at(address, size uint64) ([]byte, error) {
	for _, segment := range f.Progs {
		if offset := address - segment.Vaddr; segment.Type == elf.PT_LOAD && offset < segment.Filesz && size <= segment.Filesz-offset {
			return f.image[segment.Off+offset:][:size], nil
		}
	}
	return nil, errors.New("a relocation lies outside the file")
}
