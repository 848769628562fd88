package simfile

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Space is where a parameter's data lies.
type Space uint8

// The spaces of a parameter.
const (
	Private Space = iota // passed by value
	Global
	Constant
	Local
)

// Param is a kernel's parameter.
type Param struct {
	Name  string
	Space Space
	// Size is the bytes in a Private one.
	Size uint64
	// Type applies if the file names none.
	Type Type
}

// Arg is what a file gives a parameter. Its Size and Type are the file's.
type Arg struct {
	Param
	Null, Dump, ReadOnly, WriteOnly bool

	hex bool
	// The contents are those of one of these, or else undefined.
	values, fill []byte
	series       *series
}

// series is the elements of a range, each the one before plus step.
type series struct{ start, step uint64 }

// Args reads one argument for each parameter, and expects the file to end there.
func (f *File) Args(params []Param) ([]Arg, error) {
	s := f.arguments
	args := make([]Arg, len(params))
	var total uint64
	for i, param := range params {
		args[i].Param = param
		if err := args[i].read(&s); err != nil {
			return nil, s.errorf("argument %d (%s): %w", i, param.Name, err)
		}
		total += args[i].Size
		if total > maxMemory {
			return nil, s.errorf("the arguments are over the limit of %d bytes", uint64(maxMemory))
		}
	}
	if word := s.word(); word != "" {
		return nil, s.errorf("want the end of the file after the kernel's %d arguments, found %s", len(params), describe(word))
	}
	return args, nil
}

// header is the words between angle brackets, by key. Every type has the key "type".
type header map[string]string

func (h header) has(key string) bool { _, ok := h[key]; return ok }

func parseHeader(word string, space Space) (header, error) {
	text, opened := strings.CutPrefix(word, "<")
	text, closed := strings.CutSuffix(text, ">")
	if !opened || !closed {
		return nil, fmt.Errorf("want a header such as <size=4 int>, found %s", describe(word))
	}
	h := header{}
	for field := range strings.FieldsSeq(strings.ToLower(text)) {
		key, value, valued := strings.Cut(field, "=")
		switch {
		case key == "size" || key == "fill" || key == "range":
			if value == "" {
				return nil, fmt.Errorf("want a value straight after %s=", key)
			}
		case typeNamed(field) != Type{}:
			key, value = "type", field
		case valued || !slices.Contains([]string{"dump", "noinit", "null", "ro", "wo", "hex"}, key):
			return nil, fmt.Errorf("unknown word %s in the header", describe(field))
		case key != "hex" && space != Global && space != Constant:
			return nil, fmt.Errorf("%s is only for buffers", key)
		}
		if previous, ok := h[key]; ok && previous != value {
			return nil, fmt.Errorf("the %s is given twice", key)
		}
		h[key] = value
	}
	return h, h.checkConflicts()
}

func (h header) checkConflicts() error {
	for _, pair := range [][2]string{
		{"fill", "range"},
		{"fill", "noinit"},
		{"range", "noinit"},
		{"ro", "wo"},
		{"null", "size"},
		{"null", "fill"},
		{"null", "range"},
		{"null", "noinit"},
		{"null", "dump"},
	} {
		if h.has(pair[0]) && h.has(pair[1]) {
			return fmt.Errorf("%s and %s exclude each other", pair[0], pair[1])
		}
	}
	return nil
}

func (a *Arg) read(s *scanner) error {
	h, err := parseHeader(s.word(), a.Space)
	if err != nil {
		return err
	}
	a.Null, a.Dump, a.ReadOnly, a.WriteOnly, a.hex = h.has("null"), h.has("dump"), h.has("ro"), h.has("wo"), h.has("hex")
	if a.Null {
		a.Size = 0
		return nil
	}
	if err := a.readSize(h); err != nil || a.Space == Local {
		return err
	}
	if h.has("type") {
		a.Type = typeNamed(h["type"])
	}
	switch {
	case a.Type == Type{}:
		return errors.New("the header needs a type, such as uchar, as the parameter's is not one of the format's")
	case a.Size%uint64(a.Type.Size) != 0:
		return fmt.Errorf("size %d is not a whole number of %s", a.Size, a.Type)
	case h.has("noinit"):
		return nil
	case h.has("range"):
		return a.readRange(h["range"])
	case h.has("fill"):
		x, err := a.Type.parse(h["fill"], a.hex)
		a.fill = a.Type.append(nil, x)
		return err
	}
	return a.readValues(s)
}

func (a *Arg) readSize(h header) error {
	if !h.has("size") {
		return errors.New("the header needs size=BYTES")
	}
	size, err := strconv.ParseUint(h["size"], 10, 64)
	switch {
	case err != nil || size > maxMemory:
		return fmt.Errorf("want a size of at most %d bytes, found %s", uint64(maxMemory), describe(h["size"]))
	case a.Space == Private && size != a.Size:
		return fmt.Errorf("size is %d, but the parameter has %d bytes", size, a.Size)
	}
	a.Size = size
	return nil
}

func (a *Arg) count() uint64 { return a.Size / uint64(a.Type.Size) }

func (a *Arg) readValues(s *scanner) error {
	for i := range a.count() {
		x, err := a.Type.parse(s.word(), a.hex)
		if err != nil {
			return fmt.Errorf("value %d of %d: %w", i+1, a.count(), err)
		}
		a.values = a.Type.append(a.values, x)
	}
	return nil
}

func (a *Arg) readRange(text string) error {
	words := strings.Split(text, ":")
	if len(words) != 3 {
		return fmt.Errorf("want range=START:STEP:END, found %s", describe(text))
	}
	var numbers [3]uint64
	for i, word := range words {
		var err error
		numbers[i], err = a.Type.parse(word, a.hex)
		if err != nil {
			return err
		}
	}
	a.series = &series{start: numbers[0], step: numbers[1]}
	if a.Size == 0 || !a.series.reaches(numbers[2], a.count()-1, a.Type) {
		return fmt.Errorf("range %s does not have the %d values that size %d holds", describe(text), a.count(), a.Size)
	}
	return nil
}

// reaches reports whether that many steps lead to end: for floats, as nearly as their digits can say.
func (s *series) reaches(end, steps uint64, t Type) bool {
	if t.Class != Float {
		overflow, _ := bits.Mul64(steps, min(s.step, -s.step))
		return s.step != 0 && overflow == 0 && s.start+steps*s.step == end
	}
	first, step, last := t.toFloat(s.start), t.toFloat(s.step), t.toFloat(end)
	precision := 0x1p-51
	if t.Size == 4 {
		precision = 0x1p-22
	}
	slack := precision * (math.Abs(first) + math.Abs(last))
	return step != 0 && !math.IsInf(slack, 0) && math.Abs(math.FMA(float64(steps), step, first)-last) <= slack
}
