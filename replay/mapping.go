package replay

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/ur"
)

// A driver may map a buffer onto memory that the program has already, such as the
// buffer's host pointer. A write to the one then shows in the other, in a replay too.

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
