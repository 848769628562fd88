package calljson

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// maxRawAnswer is the longest answer without a type that is written out.
const maxRawAnswer = 256

// answerFields returns the PropValue and PropSize of a query, which are its last fields.
func answerFields(call reflect.Value) (buffer, size reflect.Value) {
	return call.Field(call.NumField() - 2), call.Field(call.NumField() - 1)
}

func (e *Encoder) appendAnswer(b []byte, property ur.Property, call reflect.Value) []byte {
	bufferField, sizeField := answerFields(call)
	buffer, size := bufferField.Bytes(), int(sizeField.Int())
	width, isArray := property.Width()
	if size == 0 && !isArray {
		size = width // A hook need not state a fixed size.
	}
	b = append(b, '{')
	if size > 0 && size <= len(buffer) {
		b = append(e.appendTyped(append(b, `"PropValue":`...), property, buffer[:size]), ',')
	}
	return append(strconv.AppendInt(append(b, `"PropSize":`...), int64(size), 10), '}')
}

func (e *Encoder) appendTyped(b []byte, property ur.Property, data []byte) []byte {
	if property == ur.USMAllocInfoBasePtr && len(data) == WordSize {
		return e.appendPtr(b, ur.PtrAt(binary.LittleEndian.Uint64(data)))
	}
	if t := AnswerType(property); t != nil && (t.Kind() != reflect.String || isText(data)) {
		if value := reflect.New(t); info.Decode(data, value.Interface()) == nil {
			return e.AppendValue(b, value.Elem())
		}
	}
	if len(data) > maxRawAnswer && !e.lossless {
		return appendDigest(b, data)
	}
	return append(e.appendBytes(append(b, `{"bytes":`...), data, false), '}')
}

// AnswerType returns the type of a property's value, or nil if that is only bytes.
func AnswerType(property ur.Property) reflect.Type { return answerTypes()[property] }

var answerTypes = sync.OnceValue(func() map[ur.Property]reflect.Type {
	types := map[ur.Property]reflect.Type{}
	for _, described := range info.All() {
		if described.Type != reflect.TypeFor[[]byte]() {
			types[described.Query.Property] = described.Type
		}
	}
	return types
})

// isText reports whether data is a C string that JSON can carry unchanged.
func isText(data []byte) bool { return bytes.IndexByte(data, 0) == len(data)-1 && utf8.Valid(data) }
