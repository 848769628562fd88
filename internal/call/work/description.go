package work

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// description is a value or a command in a form that does not depend on how the JSON is
// spelled or on the numbers of objects, which follow the order of their creation.
type description struct {
	// text has an object's kind, and then a placeholder, for each of the operands.
	text     []byte
	operands []objectID
}

// Control characters structure the text. Those in a trace's own strings are escaped.
const (
	placeholder = "\x00"
	fieldStart  = "\x01"
	valueStart  = "\x02"
)

// splitName cuts a string such as "usm#3+16[64]" into "usm", "usm#3" and "+16[64]". The
// kind is empty for any other string.
func splitName(text string) (kind, name, rest string) {
	kind, number, _ := strings.Cut(text, "#")
	rest = strings.TrimLeft(number, "0123456789")
	if len(rest) == len(number) || strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz-") != "" {
		return "", "", text
	}
	return kind, text[:len(text)-len(rest)], rest
}

// isObject reports whether it matters which of the things of a kind a command is given,
// although their numbers do not.
func isObject(kind string) bool {
	switch kind {
	case "", "adapter", "platform", "device", "context", "program", "kernel", "event", "map":
		return false
	}
	return true
}

// describe describes those of the values that exist.
func (l *Log) describe(values ...gjson.Result) (d description) {
	for _, value := range values {
		if value.Exists() && len(d.text) > 0 {
			d.text = append(d.text, ' ')
		}
		l.addValue(&d, value)
	}
	return d
}

type member struct {
	key   string
	value gjson.Result
}

func sortedMembers(object gjson.Result, room []member) []member {
	for key, value := range object.ForEach {
		room = append(room, member{key.Str, value})
	}
	slices.SortFunc(room, func(a, b member) int { return strings.Compare(a.key, b.key) })
	return room
}

func (l *Log) addValue(d *description, value gjson.Result) {
	switch {
	case value.Type == gjson.String:
		l.addString(d, value.Str)
	case value.IsArray():
		d.text = append(d.text, '[')
		for index, element := range value.ForEach {
			if index.Num > 0 {
				d.text = append(d.text, ", "...)
			}
			l.addValue(d, element)
		}
		d.text = append(d.text, ']')
	case value.IsObject():
		d.text = append(d.text, '{')
		for i, m := range sortedMembers(value, nil) {
			if i > 0 {
				d.text = append(d.text, ", "...)
			}
			d.text = append(appendEscaped(d.text, m.key), ": "...)
			l.addValue(d, m.value)
		}
		d.text = append(d.text, '}')
	default:
		d.text = append(d.text, value.Raw...)
	}
}

func (l *Log) addString(d *description, text string) {
	switch kind, name, rest := splitName(text); {
	case isObject(kind):
		id := l.object(name)
		d.addOperand(kind, id)
		if parent := l.objects[id].parent; parent != none {
			d.addOperand(" of mem", parent)
		}
		d.text = appendEscaped(d.text, rest)
	case kind == "map":
		// Host memory has this name only while it happens to be mapped.
		d.text = appendEscaped(append(d.text, "host"...), strings.TrimLeft(rest, "+0123456789"))
	case kind == "" || kind == "device":
		d.text = appendEscaped(d.text, text)
	default:
		d.text = append(d.text, kind...)
	}
}

// appendEscaped keeps a trace's text from passing for structure or driving a terminal.
func appendEscaped(b []byte, text string) []byte {
	if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }) {
		return strconv.AppendQuote(b, text)
	}
	return append(b, text...)
}

func (d *description) addOperand(kind string, id objectID) {
	d.text, d.operands = append(append(d.text, kind...), placeholder...), append(d.operands, id)
}

func (d *description) startField(name string) {
	d.text = append(appendEscaped(append(d.text, fieldStart...), name), valueStart...)
}

func (d *description) addSettings(settings []field) {
	for _, s := range settings {
		d.startField(s.name)
		d.text, d.operands = append(d.text, s.text...), append(d.operands, s.operands...)
	}
}

// withKinds returns the text of an object's members, with kinds in place of operands.
func (d *description) withKinds() string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(string(d.text), "{"), "}"), placeholder, "")
}

// field is a parameter of a command, or a setting of its kernel.
type field struct {
	name string
	description
}

// fields takes a command's description apart.
func (d *description) fields() (fields []field) {
	operands := d.operands
	for _, part := range strings.Split(string(d.text), fieldStart)[1:] {
		name, value, _ := strings.Cut(part, valueStart)
		count := strings.Count(value, placeholder)
		fields, operands = append(fields, field{name, description{[]byte(value), operands[:count]}}), operands[count:]
	}
	return fields
}

// show returns a value with the names that its objects have in the trace.
func (l *Log) show(d description) string {
	text := string(d.text)
	for _, id := range d.operands {
		_, number, _ := strings.Cut(l.objects[id].name, "#")
		text = strings.Replace(text, placeholder, "#"+number, 1)
	}
	return text
}
