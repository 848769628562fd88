package scenario

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// maxData is the most bytes that one literal or file may stand for.
const maxData = 256 << 20

// data is bytes, with the type of the elements that they were written as.
type data struct {
	bytes   []byte
	element reflect.Type
}

var (
	byteType     = reflect.TypeFor[byte]()
	elementTypes = map[string]reflect.Type{
		"i8": reflect.TypeFor[int8](), "u8": byteType,
		"i16": reflect.TypeFor[int16](), "u16": reflect.TypeFor[uint16](),
		"i32": reflect.TypeFor[int32](), "u32": reflect.TypeFor[uint32](),
		"i64": reflect.TypeFor[int64](), "u64": reflect.TypeFor[uint64](),
		"f32": reflect.TypeFor[float32](), "f64": reflect.TypeFor[float64](),
	}
)

func isData(text string) bool { return strings.HasPrefix(text, "@") || strings.Contains(text, ":") }

// data parses a literal such as "f32:1,2,0*6", a file such as "@saxpy.spv", or the
// name of host memory.
func (s *script) data(text string) (data, error) {
	if !isData(text) {
		return s.hostMemory(text)
	}
	d, err := s.newData(text)
	if err == nil {
		d.bytes = slices.Clip(d.bytes)
		err = s.memory.addBytes(d.bytes)
	}
	return d, err
}

func (s *script) newData(text string) (data, error) {
	if name, isFile := strings.CutPrefix(text, "@"); isFile {
		content, err := s.load(name)
		return data{content, byteType}, err
	}
	form, values, _ := strings.Cut(text, ":")
	form = strings.ToLower(form)
	switch {
	case form == "text":
		return data{[]byte(values), byteType}, nil
	case form == "hex":
		content, err := hex.DecodeString(values)
		return data{content, byteType}, err
	case elementTypes[form] == nil:
		return data{}, suggest.Unknown("form of data", form, append(slices.Sorted(maps.Keys(elementTypes)), "text", "hex"))
	}
	return s.numbers(elementTypes[form], values)
}

func (s *script) numbers(element reflect.Type, values string) (data, error) {
	d := data{element: element}
	for term := range strings.SplitSeq(values, ",") {
		text, times, isRepeated := strings.Cut(term, "*")
		value, err := s.parse(element, text)
		count := 1
		if err == nil && isRepeated {
			count, err = parseAs[int](s, times)
		}
		switch {
		case err != nil:
			return d, err
		case count < 0 || count > (maxData-len(d.bytes))/int(element.Size()):
			return d, fmt.Errorf("%q: data must be between 0 and %d MiB long", term, maxData>>20)
		}
		if repeated := bytes.Repeat(info.Encode(value.Interface()), count); d.bytes == nil {
			d.bytes = repeated // Most data is one term, and may be large.
		} else {
			d.bytes = append(d.bytes, repeated...)
		}
	}
	return d, nil
}

// hostMemory returns the bytes from a pointer to the end of its memory, not a copy.
func (s *script) hostMemory(text string) (data, error) {
	ptr, err := parseAs[ur.Ptr](s, text)
	if err != nil {
		return data{}, err
	}
	whole, offset, isHost := ptr.Host()
	if !isHost || offset < 0 || offset > len(whole) {
		return data{}, fmt.Errorf("%q is neither host memory nor data such as u32:1,2,3", text)
	}
	return data{whole[offset:], byteType}, nil
}

// path finds a file in the scenario's archive, or else beside the scenario.
func (s *script) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	inArchive := filepath.Join(s.work, name)
	if _, err := os.Stat(inArchive); errors.Is(err, fs.ErrNotExist) {
		return filepath.Join(s.home, name)
	}
	return inArchive
}

// load reads a file. OpenCL C is compiled and base64 is decoded, which lets a
// text archive hold kernels.
func (s *script) load(name string) ([]byte, error) {
	path := s.path(name)
	content, err := fileio.Read(path, maxData)
	if err != nil {
		return nil, fmt.Errorf("@%s: %w", name, err)
	}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".base64":
		return base64.StdEncoding.AppendDecode(nil, bytes.Join(bytes.Fields(content), nil))
	case ".cl":
		compiler, err := clc.Find()
		if err != nil {
			return nil, err
		}
		return compiler.Compile(s.ctx, clc.Source{Path: path, Text: content, InMemory: strings.HasPrefix(path, s.work)})
	}
	return content, nil
}

// compare returns an error that shows where got, which is as long as d, differs from it.
func (d data) compare(got []byte) error {
	size := int(d.element.Size())
	for at := 0; at < len(got); at += size {
		if bytes.Equal(d.bytes[at:at+size], got[at:at+size]) {
			continue
		}
		if want, got := d.decode(d.bytes[at:at+size]), d.decode(got[at:at+size]); !sameNumber(want, got) {
			return fmt.Errorf("element %d: want %v, got %v", at/size, want, got)
		}
	}
	return nil
}

func (d data) decode(element []byte) reflect.Value {
	value := reflect.New(d.element)
	_ = info.Decode(element, value.Interface()) // It has the right size.
	return value.Elem()
}

// sameNumber treats all NaNs as equal, and 0 as equal to -0.
func sameNumber(a, b reflect.Value) bool {
	return a.Equal(b) || a.CanFloat() && math.IsNaN(a.Float()) && math.IsNaN(b.Float())
}

// read returns size bytes of a buffer, an image or the memory at a pointer, as they
// are now. It waits for nothing.
func (s *script) read(where string, size int) (content []byte, err error) {
	if named, ok := s.named(where); ok && named.Type() == reflect.TypeFor[ur.Mem]() {
		machine, err := s.sim()
		if err != nil {
			return nil, err
		}
		// ReadMem copies the whole object, so check that there is room for that.
		mem := named.Interface().(ur.Mem)
		if err := s.memory.add(s.sizeOf(mem), func() bool { return false }); err != nil {
			return nil, err
		}
		content, err = machine.ReadMem(mem)
		return prefix(content, size, err)
	}
	ptr, err := parseAs[ur.Ptr](s, where)
	if err != nil {
		return nil, err
	}
	if machine := s.open().Sim; machine != nil {
		if _, isUSM := machine.Locate(ptr); isUSM {
			return machine.ReadUSM(ptr, size)
		}
	}
	host, err := s.hostMemory(where)
	return prefix(host.bytes, size, err)
}

func prefix(content []byte, size int, err error) ([]byte, error) {
	if err == nil && len(content) < size {
		err = fmt.Errorf("want %d bytes, but there are only %d", size, len(content))
	}
	if err != nil {
		return nil, err
	}
	return content[:size], nil
}
