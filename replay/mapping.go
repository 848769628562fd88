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

// mapping describes the memory that a call to map a buffer or an image returns.
type mapping struct {
	mapped *ur.Ptr
	size   int
	flags  ur.MapFlags
}

func mappingIn(call ur.Params) (m mapping, isMap bool) {
	switch p := call.(type) {
	case *ur.EnqueueMemBufferMapParams:
		return mapping{&p.Mapped, p.Size, p.MapFlags}, true
	case *ur.EnqueueMemImageMapExtParams:
		return mapping{&p.Mapped, p.Size, p.MapFlags}, true
	}
	return mapping{}, false
}

// mapped returns the bytes of a mapping that was made.
func (r *regionFinder) mapped(mapping mapping) []byte {
	data := r.encoder.HostBytes(*mapping.mapped)
	return data[:min(len(data), max(mapping.size, 0))]
}

// appendContainer appends the line that says where a new mapping lies, if that is within
// an allocation or a loan.
func (r *regionFinder) appendContainer(line []byte, mapping mapping) []byte {
	for _, container := range slices.Concat(r.allocations(), r.loans) {
		offset := mapping.mapped.Addr() - ur.PtrTo(container.data).Addr()
		if size := uint64(len(container.data)); offset < size && uint64(mapping.size) <= size-offset {
			return fmt.Appendf(line, `{"memory":"Mapped","within":%q,"offset":%d}`+"\n", container.name, offset)
		}
	}
	return line
}

// place puts a mapping where a line from appendContainer says. For an image, the mapping's size
// is among the call's recorded outputs.
func (r *regionFinder) place(call ur.Params, outputs, line gjson.Result) error {
	name, offset := line.Get("within").Str, line.Get("offset").Int()
	containers := slices.Concat(r.allocations(), r.loans)
	i := slices.IndexFunc(containers, func(container region) bool { return container.name == name })
	mapping, isMap := mappingIn(call)
	if size := outputs.Get("Size"); size.Exists() {
		mapping.size = int(size.Int())
	}
	if !isMap || i < 0 || offset < 0 || mapping.size < 0 || offset > int64(len(containers[i].data)-mapping.size) {
		return fmt.Errorf("the call maps nothing that fits %.40q at offset %d", name, offset)
	}
	*mapping.mapped = ur.PtrTo(containers[i].data[offset:][:mapping.size])
	return nil
}

// copies holds the mappings that the program got a copy of, by the copy's address. A
// replay could not grow the memory that such a mapping overlaps in part, so both runs
// keep the two apart. Only read-only mappings may overlap, so the program sees no difference.
type copies map[uint64]mapping

// separate gives the program a copy of a new mapping that overlaps an allocation in part.
func (c copies) separate(mapping mapping, r *regionFinder) {
	start, data := mapping.mapped.Addr(), r.mapped(mapping)
	if slices.ContainsFunc(r.allocations(), func(other region) bool {
		from := ur.PtrTo(other.data).Addr()
		return from < start+uint64(len(data)) && start < from+uint64(len(other.data))
	}) {
		own := ur.PtrTo(bytes.Clone(data))
		original := mapping
		original.mapped = new(*mapping.mapped)
		c[own.Addr()], *mapping.mapped = original, own
	}
}

// forDriver returns the call as the driver must see it: the unmap of a copy names the
// driver's own mapping, to which it first writes back.
func (c copies) forDriver(call ur.Params, r *regionFinder) ur.Params {
	unmap, isUnmap := call.(*ur.EnqueueMemUnmapParams)
	if !isUnmap {
		return call
	}
	mapping, isCopy := c[unmap.MappedPtr.Addr()]
	if !isCopy {
		return call
	}
	if mapping.flags != ur.MapFlagRead {
		copy(r.mapped(mapping), r.encoder.HostBytes(unmap.MappedPtr))
	}
	return &ur.EnqueueMemUnmapParams{Queue: unmap.Queue, Mem: unmap.Mem, MappedPtr: *mapping.mapped, WaitList: unmap.WaitList, Event: unmap.Event}
}

// forget drops the copy, if any, that a call which succeeded has unmapped.
func (c copies) forget(call ur.Params, r *regionFinder) {
	if unmap, ok := call.(*ur.EnqueueMemUnmapParams); ok && !r.encoder.IsAllocated(unmap.MappedPtr) {
		delete(c, unmap.MappedPtr.Addr())
	}
}
