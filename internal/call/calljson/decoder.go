package calljson

import (
	"encoding"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Decoder gives calls their recorded outputs. It makes up an object for each new
// name, which its Encoder then writes by that name.
type Decoder struct {
	*Encoder
	table   *handles.Table
	objects map[string]handles.Handle
	// lastAddress is the end of the made-up device memory and native handles.
	lastAddress uint64
}

// firstAddress is beyond any host's memory, and unlike any data, which is searched
// for pointers: as a float or a double it is a NaN that no arithmetic gives. It
// stands for freed memory, and the made-up allocations follow it.
const firstAddress = 0x7ff5_a3c7 << 32

// NewDecoder returns a decoder that makes its handles in table.
func NewDecoder(table *handles.Table) *Decoder {
	d := &Decoder{Encoder: NewRecordingEncoder(), table: table, objects: map[string]handles.Handle{}, lastAddress: firstAddress}
	d.renamed = map[handles.Handle]string{}
	d.memory.freed.cover(firstAddress, firstAddress)
	return d
}

// Outputs fills in the outputs of a call that is to end with result. A mapping that
// has its place already keeps it.
func (d *Decoder) Outputs(p ur.Params, out gjson.Result, result error) error {
	if query, ok := p.(ur.QueryParams); ok && result == nil {
		return d.answer(query, out)
	}
	_, askedFor := effects.Allocated(p)
	var allocated *ur.Ptr
	var allocatedField string
	for field, value := range ur.Fields(p) {
		recorded := out.Get(field.Name)
		if !field.Role.IsOutput() || value.Kind() == reflect.Pointer && value.IsNil() {
			continue
		}
		if !recorded.Exists() {
			if result == nil && value.Kind() != reflect.Slice {
				return fmt.Errorf("the output %s is missing", field.Name)
			}
			continue
		}
		if ptr, isPtr := reflect.TypeAssert[*ur.Ptr](value.Addr()); isPtr {
			allocated, allocatedField = ptr, field.Name
		} else if err := d.Value(reflect.Indirect(value), recorded); err != nil {
			return fmt.Errorf("%s: %w", field.Name, err)
		}
	}
	// The pointer comes last, as its size may depend on the other outputs.
	if allocated != nil {
		if err := d.allocate(p, allocated, askedFor, out.Get(allocatedField)); err != nil {
			return fmt.Errorf("%s: %w", allocatedField, err)
		}
	}
	d.AppendCall(nil, p, result) // The encoder learns the new names.
	return nil
}

// Value sets v, which is of a type that an output or a callback can have.
func (d *Decoder) Value(v reflect.Value, recorded gjson.Result) (err error) {
	if recorded.Type == gjson.Null {
		return nil
	}
	switch target := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(recorded.String()))
	case kinded:
		kind := target.Kind()
		if kind == 0 {
			// An output that may be of any kind says which in its name.
			kind, err = handles.ParseKind(strings.Split(recorded.String(), "#")[0])
		}
		if err == nil {
			v.SetUint(uint64(d.object(kind, recorded.String())))
		}
		return err
	}
	switch kind := v.Kind(); {
	case kind == reflect.Uintptr:
		v.SetUint(d.native(recorded.String()))
	case kind == reflect.String && recorded.Type == gjson.String:
		v.SetString(recorded.Str)
	case kind == reflect.Bool && recorded.IsBool():
		v.SetBool(recorded.Bool())
	case v.CanFloat():
		var x float64
		x, err = strconv.ParseFloat(recorded.String(), v.Type().Bits())
		v.SetFloat(x)
	case v.CanInt():
		var n int64
		n, err = strconv.ParseInt(recorded.Raw, 10, v.Type().Bits())
		v.SetInt(n)
	case v.CanUint():
		var n uint64
		n, err = strconv.ParseUint(recorded.Raw, 10, v.Type().Bits())
		v.SetUint(n)
	case (kind == reflect.Slice || kind == reflect.Array) && recorded.IsArray():
		return d.list(v, recorded.Array())
	case kind == reflect.Struct && recorded.IsObject():
		for field, value := range v.Fields() {
			err = errors.Join(err, d.Value(value, recorded.Get(field.Name)))
		}
	default:
		return fmt.Errorf("%.40q is no %v", recorded.Raw, v.Type())
	}
	return err
}

func (d *Decoder) list(v reflect.Value, elements []gjson.Result) error {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(elements), len(elements)))
	}
	if len(elements) != v.Len() {
		return fmt.Errorf("%d elements make no %v", len(elements), v.Type())
	}
	for i, element := range elements {
		if err := d.Value(v.Index(i), element); err != nil {
			return err
		}
	}
	return nil
}

// object returns the handle of that name. It is pinned: whether it leaks was settled
// by the calls that were recorded.
func (d *Decoder) object(kind handles.Kind, name string) handles.Handle {
	if d.objects[name] == 0 {
		o := new(handles.Object)
		h := d.table.Add(o, kind, nil, nil, handles.Site{})
		o.Pin()
		d.objects[name], d.renamed[h] = h, name
	}
	return d.objects[name]
}

func (d *Decoder) native(name string) uint64 {
	if ptr, err := d.pointer(name); err == nil {
		return ptr.Addr()
	}
	if value, known := d.memory.opaqueNamed[name]; known {
		return value
	}
	return d.reserve(0)
}

// reserve returns an address that is well apart from all others.
func (d *Decoder) reserve(size int) uint64 {
	const gap = 1 << 24
	start := (d.lastAddress/gap + 2) * gap
	d.lastAddress = start + uint64(max(size, 0))
	return start
}

// pointer returns the place of that name in a live allocation.
func (d *Decoder) pointer(place string) (ur.Ptr, error) {
	name, distance, hasOffset := strings.Cut(place, "+")
	offset, err := strconv.Atoi(distance)
	if a := d.memory.byName[name]; a != nil && (err == nil || !hasOffset) {
		return a.Ptr.Add(offset), nil
	}
	return ur.Ptr{}, fmt.Errorf("%.40q is in no live allocation", place)
}

// maxRecordedSize bounds host memory whose size the recording gives, not the program.
const maxRecordedSize = 4 << 30

// allocate sets ptr to memory for a call whose inputs ask for askedFor bytes.
func (d *Decoder) allocate(p ur.Params, ptr *ur.Ptr, askedFor int, recorded gjson.Result) error {
	e := effects.Of(p.Function())
	_, size := effects.Allocated(p)
	switch again := d.memory.byName[recorded.Str]; {
	case recorded.Type == gjson.Null:
	case e.Allocates == effects.Mapping && !ptr.IsNil():
	case again != nil && again.Size < size:
		return fmt.Errorf("%s has fewer than %d bytes", again.Name, size)
	case again != nil:
		*ptr = again.Ptr
	case !e.OnHost:
		*ptr = ur.PtrAt(d.reserve(size))
	case size > max(askedFor, maxRecordedSize):
		return fmt.Errorf("a mapping of %d bytes is too large to replay", size)
	default:
		*ptr = hostMemory(p, max(size, 0))
	}
	return nil
}

func hostMemory(p ur.Params, size int) ur.Ptr {
	align := 128
	for _, value := range ur.Fields(p) {
		if desc, _ := reflect.TypeAssert[*ur.USMDesc](value); desc != nil {
			align = max(align, int(desc.Align))
		}
	}
	room := make([]byte, size+align)
	start := align - 1 - int((ur.PtrTo(room).Addr()-1)%uint64(align))
	return ur.PtrTo(room[start : start+size])
}

func (d *Decoder) answer(p ur.QueryParams, out gjson.Result) error {
	buffer, size := answerFields(reflect.ValueOf(p).Elem())
	if err := d.Value(size, out.Get("PropSize")); err != nil {
		return fmt.Errorf("PropSize: %w", err)
	}
	recorded := out.Get("PropValue")
	if !recorded.Exists() {
		if !out.Get("PropSize").Exists() || size.Int() > 0 && buffer.Len() > 0 {
			return errors.New("the answer is missing")
		}
		return nil
	}
	data, err := d.typed(p.Query().Property, recorded)
	if err == nil && (len(data) > buffer.Len() || len(data) != int(size.Int())) {
		err = fmt.Errorf("it has %d bytes, but PropSize is %d and the buffer holds %d", len(data), size.Int(), buffer.Len())
	}
	if err != nil {
		return fmt.Errorf("PropValue: %w", err)
	}
	copy(buffer.Bytes(), data)
	return nil
}

func (d *Decoder) typed(property ur.Property, recorded gjson.Result) ([]byte, error) {
	switch raw, t := recorded.Get("bytes"), AnswerType(property); {
	case raw.Exists():
		return d.Data(raw)
	case t == nil || recorded.Get("sha256").Exists():
		return nil, errors.New("its bytes were not recorded")
	case property == ur.USMAllocInfoBasePtr && recorded.Type == gjson.String:
		ptr, err := d.pointer(recorded.Str)
		return ur.BytesOf(ptr.Addr()), err
	default:
		value := reflect.New(t).Elem()
		err := d.Value(value, recorded)
		return info.Encode(value.Interface()), err
	}
}

// Data is the reverse of [Encoder.AppendData].
func (d *Decoder) Data(recorded gjson.Result) (data []byte, err error) {
	for _, piece := range recorded.Array() {
		switch {
		case piece.Str == Freed:
			data = binary.LittleEndian.AppendUint64(data, firstAddress)
		case strings.Contains(piece.Str, "#"):
			var ptr ur.Ptr
			ptr, err = d.pointer(piece.Str)
			data = binary.LittleEndian.AppendUint64(data, ptr.Addr())
		default:
			data, err = hex.AppendDecode(data, []byte(piece.String()))
		}
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}
