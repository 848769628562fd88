package ze

import (
	"errors"

	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// PhysicalMemFlags is ze_physical_mem_flags_t.
type PhysicalMemFlags uint32

// Where physical memory lies. Only that on a device, which is the default, is covered.
const (
	PhysicalMemFlagAllocateOnDevice PhysicalMemFlags = 1 << iota
	PhysicalMemFlagAllocateOnHost
)

// PhysicalMemDesc is ze_physical_mem_desc_t.
type PhysicalMemDesc struct {
	Flags PhysicalMemFlags
	Size  int
}

// MemoryAccessAttribute is ze_memory_access_attribute_t.
type MemoryAccessAttribute uint32

// What commands may do to a page.
const (
	MemoryAccessAttributeNone MemoryAccessAttribute = iota
	MemoryAccessAttributeReadWrite
	MemoryAccessAttributeReadOnly
)

var accessFlags = [...]ur.VirtualMemAccessFlags{
	MemoryAccessAttributeNone:      ur.VirtualMemAccessFlagNone,
	MemoryAccessAttributeReadWrite: ur.VirtualMemAccessFlagReadWrite,
	MemoryAccessAttributeReadOnly:  ur.VirtualMemAccessFlagReadOnly,
}

// inPages returns Level Zero's error for a size that UR finds to be no whole number of pages.
func inPages(err error) error {
	if errors.Is(err, ur.ErrInvalidSize) {
		return ErrUnsupportedSize
	}
	return err
}

func (b *backend) VirtualMemQueryPageSize(c Context, d Device, size int) (int, error) {
	if size == 0 {
		return 0, ErrUnsupportedSize
	}
	return info.Get(b.ur, c, info.VirtualMemGranularityRecommended.For(d))
}

func (b *backend) VirtualMemReserve(c Context, start ur.Ptr, size int) (ur.Ptr, error) {
	ptr, err := b.ur.VirtualMemReserve(c, start, size)
	return ptr, inPages(err)
}

func (b *backend) VirtualMemFree(c Context, ptr ur.Ptr, size int) error {
	return inPages(b.ur.VirtualMemFree(c, ptr, size))
}

func (b *backend) PhysicalMemCreate(c Context, d Device, desc *PhysicalMemDesc) (PhysicalMem, error) {
	switch {
	case desc.Flags >= PhysicalMemFlagAllocateOnHost<<1:
		return 0, ErrInvalidEnumeration
	case desc.Flags&PhysicalMemFlagAllocateOnHost != 0:
		return 0, ErrUnsupportedFeature
	}
	memory, err := b.ur.PhysicalMemCreate(c, d, desc.Size, nil)
	return memory, inPages(err)
}

func (b *backend) PhysicalMemDestroy(c Context, memory PhysicalMem) error {
	if err := valid(b, c); err != nil {
		return err
	}
	return b.ur.PhysicalMemRelease(memory)
}

func (b *backend) VirtualMemMap(c Context, ptr ur.Ptr, size int, memory PhysicalMem, offset int, access MemoryAccessAttribute) error {
	if access > MemoryAccessAttributeReadOnly {
		return ErrInvalidEnumeration
	}
	return inPages(b.ur.VirtualMemMap(c, ptr, size, memory, offset, accessFlags[access]))
}

func (b *backend) VirtualMemUnmap(c Context, ptr ur.Ptr, size int) error {
	return inPages(b.ur.VirtualMemUnmap(c, ptr, size))
}

func (b *backend) VirtualMemSetAccessAttribute(c Context, ptr ur.Ptr, size int, access MemoryAccessAttribute) error {
	if access > MemoryAccessAttributeReadOnly {
		return ErrInvalidEnumeration
	}
	return inPages(b.ur.VirtualMemSetAccess(c, ptr, size, accessFlags[access]))
}

func (b *backend) VirtualMemGetAccessAttribute(c Context, ptr ur.Ptr, size int) (access MemoryAccessAttribute, length int, err error) {
	q := b.inquiry()
	accessOf := func(offset, size int) ur.VirtualMemAccessFlags {
		return front.Ask(q, c, info.VirtualMemAccessMode.At(ptr.Add(offset)).Sized(size))
	}
	// The query for the whole range checks it.
	accessOf(0, size)
	page := front.Ask(q, c, info.VirtualMemGranularityMinimum)
	first := accessOf(0, page)
	for page > 0 && length < size && accessOf(length, page) == first && q.Err == nil {
		length += page
	}
	for attribute, flags := range accessFlags {
		if flags == first {
			access = MemoryAccessAttribute(attribute)
		}
	}
	return access, length, inPages(q.Err)
}
