package bridge

import (
	"bytes"
	"cmp"
	"reflect"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// fields holds each parameter of a call, encoded. One that is nil stays as it is at the
// other end, so the program's slices remain its own unless a hook changes them.
type fields [][]byte

// isDestination reports whether a field is the slice that a read fills.
func isDestination(call ur.Params, field ur.Field) bool {
	return field.Name == effects.Of(call.Function()).Destination.Name
}

// pending returns the destination of a call that returns before that is filled.
func pending(p ur.Params) []byte {
	if read, ok := p.(interface{ Pending() []byte }); ok {
		return read.Pending()
	}
	return nil
}

// pack encodes the fields that wanted picks.
func (p *peer) pack(call ur.Params, wanted func(ur.Field, reflect.Value) bool) (packed fields, err error) {
	for field, value := range ur.Fields(call) {
		e := encoder{peer: p}
		switch {
		case !wanted(field, value):
		case p.side == programSide && isDestination(call, field) && pending(call) != nil:
			// The device may be filling it.
			e.value(reflect.ValueOf(make([]byte, len(memory.ReadablePart(value.Bytes())))))
		default:
			e.value(value)
		}
		packed, err = append(packed, e.data), cmp.Or(err, e.err)
	}
	return packed, err
}

func everything(ur.Field, reflect.Value) bool { return true }

// packOutputs encodes what a call has written.
func (p *peer) packOutputs(call ur.Params, withDestination bool) (fields, error) {
	return p.pack(call, func(field ur.Field, _ reflect.Value) bool {
		return field.Role.IsOutput() || withDestination && isDestination(call, field)
	})
}

// without drops the fields that are as in old.
func (f fields) without(old fields) fields {
	for i := range f {
		if bytes.Equal(f[i], old[i]) {
			f[i] = nil
		}
	}
	return f
}

// unpack sets fields of call, and leaves alone the memory that they pointed to.
func (p *peer) unpack(call ur.Params, packed fields) {
	for i, data := range packed {
		if data != nil {
			(&decoder{p, data}).value(reflect.ValueOf(call).Elem().Field(i))
		}
	}
}

// unpackOutputs is unpack, but writes to the room that the caller has given.
func (p *peer) unpackOutputs(call ur.Params, packed fields) {
	rooms := shallowCopy(call)
	p.unpack(call, packed)
	for i, data := range packed {
		room, value := rooms.Field(i), reflect.ValueOf(call).Elem().Field(i)
		switch {
		case data == nil:
		case room.Type() == bytesType && room.Len() > 0:
			// Room that cannot be written has not changed.
			if !bytes.HasPrefix(room.Bytes(), value.Bytes()) {
				copy(room.Bytes(), value.Bytes())
			}
			value.Set(room)
		case room.Kind() == reflect.Pointer && !room.IsNil() && !value.IsNil():
			room.Elem().Set(value.Elem())
			value.Set(room)
		}
	}
}

func shallowCopy(call ur.Params) reflect.Value {
	copied := reflect.New(reflect.TypeOf(call).Elem()).Elem()
	copied.Set(reflect.ValueOf(call).Elem())
	return copied
}
