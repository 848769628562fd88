package replay

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/ur"
)

// A driver may map a buffer onto memory that the program has already, such as the
// buffer's host pointer. A write to the one then shows in the other, in a replay too.

// mapped returns the bytes of a mapping that was made.
func (r *reach) mapped(mapping *ur.EnqueueMemBufferMapParams) []byte {
	data := r.encoder.HostBytes(mapping.Mapped)
	return data[:min(len(data), max(mapping.Size, 0))]
}

// appendHolder appends the line that says where a new mapping lies, if that is within
// an allocation or a loan.
func (r *reach) appendHolder(line []byte, mapping *ur.EnqueueMemBufferMapParams) []byte {
	for _, holder := range slices.Concat(r.allocations(), r.loans) {
		offset := mapping.Mapped.Addr() - ur.PtrTo(holder.data).Addr()
		if size := uint64(len(holder.data)); offset < size && uint64(mapping.Size) <= size-offset {
			return fmt.Appendf(line, `{"memory":"Mapped","within":%q,"offset":%d}`+"\n", holder.name, offset)
		}
	}
	return line
}

// place puts a mapping where such a line says.
func (r *reach) place(call ur.Params, line gjson.Result) error {
	name, offset := line.Get("within").Str, line.Get("offset").Int()
	holders := slices.Concat(r.allocations(), r.loans)
	i := slices.IndexFunc(holders, func(holder region) bool { return holder.name == name })
	mapping, isMap := call.(*ur.EnqueueMemBufferMapParams)
	if !isMap || i < 0 || offset < 0 || mapping.Size < 0 || offset > int64(len(holders[i].data)-mapping.Size) {
		return fmt.Errorf("the call maps nothing that fits %.40q at offset %d", name, offset)
	}
	mapping.Mapped = ur.PtrTo(holders[i].data[offset:][:mapping.Size])
	return nil
}

// copies holds the mappings that the program got a copy of, by the copy's address. A
// replay could not grow the memory that such a mapping overlaps in part, so both runs
// keep the two apart. Only mappings for reading may overlap, which cannot tell.
type copies map[uint64]ur.EnqueueMemBufferMapParams

// separate gives the program a copy of a new mapping that overlaps an allocation in part.
func (c copies) separate(mapping *ur.EnqueueMemBufferMapParams, r *reach) {
	start, data := mapping.Mapped.Addr(), r.mapped(mapping)
	if slices.ContainsFunc(r.allocations(), func(other region) bool {
		from := ur.PtrTo(other.data).Addr()
		return from < start+uint64(len(data)) && start < from+uint64(len(other.data))
	}) {
		own := ur.PtrTo(bytes.Clone(data))
		c[own.Addr()], mapping.Mapped = *mapping, own
	}
}

// forDriver returns the call as the driver must see it: the unmap of a copy names the
// driver's own mapping, to which it first writes back.
func (c copies) forDriver(call ur.Params, r *reach) ur.Params {
	unmap, isUnmap := call.(*ur.EnqueueMemUnmapParams)
	if !isUnmap {
		return call
	}
	mapping, isCopy := c[unmap.MappedPtr.Addr()]
	if !isCopy {
		return call
	}
	if mapping.MapFlags != ur.MapFlagRead {
		copy(r.mapped(&mapping), r.encoder.HostBytes(unmap.MappedPtr))
	}
	return &ur.EnqueueMemUnmapParams{Queue: unmap.Queue, Mem: unmap.Mem, MappedPtr: mapping.Mapped, WaitList: unmap.WaitList, Event: unmap.Event}
}

// forget drops the copy, if any, that a call which succeeded has unmapped.
func (c copies) forget(call ur.Params, r *reach) {
	if unmap, ok := call.(*ur.EnqueueMemUnmapParams); ok && !r.encoder.IsAllocated(unmap.MappedPtr) {
		delete(c, unmap.MappedPtr.Addr())
	}
}
