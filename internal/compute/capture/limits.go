package capture

import (
	"fmt"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// The limits on a file. Those on its modules and its launch are the same as anywhere else.
const (
	MaxFileSize = 8 << 30

	maxLine    = 64 << 20
	maxRecords = 1 << 23
	maxModules = 1 << 10
	// maxData limits the memory that a replay needs for the contents of its blocks.
	maxData = 4 << 30
	// maxPages limits their page tables, and maxSpan the addresses that they cover.
	maxPages = 1 << 24
	maxSpan  = 1 << 48
	// smallBlock is the size up to which a device block takes all its memory at once.
	smallBlock = 1 << 20

	maxLocalMemory = 1 << 30
)

// budget adds up what records would cost a replay. Writing and reading both use it, so that no file
// is made that would be refused.
type budget struct {
	records, modules, code, data, pages, span uint64
	// paged says of each block whether its memory is counted page by page.
	paged []bool
}

func (b *budget) charge(r *Record) error {
	b.records++
	if r.Module != nil {
		b.modules++
	}
	if r.Block != nil {
		size := min(r.Block.Size, maxSpan+1)
		b.span += size
		paged := r.Block.Kind != blockKinds[memory.Host] && size > smallBlock
		b.paged = append(b.paged, paged)
		if !paged && !r.Block.Freed {
			b.data += size
		}
	}
	if r.Pages != nil {
		b.pages += min(r.Pages.Count, maxPages+1)
		if paged, _ := numbered(b.paged, r.Pages.Block, "block"); paged {
			b.data += memory.PageSize
		}
	}
	var local uint64
	if r.Launch != nil {
		for _, a := range r.Launch.Args {
			local += min(a.Size, maxLocalMemory+1)
		}
	}
	switch {
	case local > maxLocalMemory:
		return fmt.Errorf("the local arguments are over the limit of %d bytes", maxLocalMemory)
	case b.records > maxRecords:
		return fmt.Errorf("the capture is over the limit of %d records", maxRecords)
	case b.modules > maxModules:
		return fmt.Errorf("the capture is over the limit of %d modules", maxModules)
	case b.data > maxData:
		return fmt.Errorf("the launch's data is over the limit of %d bytes", uint64(maxData))
	case b.pages > maxPages:
		return fmt.Errorf("the launch's memory, with its repeated pages, is over the limit of %d bytes", uint64(maxPages*memory.PageSize))
	case b.span > maxSpan:
		return fmt.Errorf("the launch's blocks together are over the limit of %d bytes", uint64(maxSpan))
	}
	return nil
}

// chargeCode adds the bytes of a module, which its record has only in packed form.
func (b *budget) chargeCode(binary []byte) error {
	b.code += uint64(len(binary))
	if b.code > spirv.MaxModuleSize {
		return fmt.Errorf("the modules together are over the limit of %d bytes", spirv.MaxModuleSize)
	}
	return nil
}

// numbered returns the item that a record refers to.
func numbered[T any](list []T, number int, what string) (item T, err error) {
	if number < 1 || number > len(list) {
		return item, fmt.Errorf("there is no %s %d before this line", what, number)
	}
	return list[number-1], nil
}
