package clstd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// maxField bounds a width or a precision, so that a short format cannot ask for gigabytes.
const maxField = 1 << 16

// Arg is an argument of printf. A pointer is an integer.
type Arg struct {
	// Bits is the width of each component.
	Bits       int
	Float      bool
	Components []uint64
}

// Printf appends what OpenCL's printf prints to out. Text returns the string at an
// address, for %s. If the format is invalid or does not match the arguments, which
// OpenCL leaves undefined, it returns what came before the fault and an error.
func Printf(out []byte, format string, args []Arg, text func(address uint64) string) ([]byte, error) {
	p := printer{rest: format, args: args, text: text}
	for {
		literal, rest, found := strings.Cut(p.rest, "%")
		out = append(out, literal...)
		if !found {
			return out, nil
		}
		p.rest = rest
		field, err := p.convert()
		if err != nil {
			return out, fmt.Errorf("printf: %q %w", "%"+rest[:len(rest)-len(p.rest)], err)
		}
		out = append(out, field...)
	}
}

type printer struct {
	rest string
	args []Arg
	text func(address uint64) string
}

// directive is one conversion specification.
type directive struct {
	flags            string
	width, precision int // precision is negative if absent
	components       int
	bits             int // of an integer, by the length modifier
	verb             byte
}

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

// span consumes the longest prefix made of those characters.
func (p *printer) span(characters string) string {
	rest := strings.TrimLeft(p.rest, characters)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *printer) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *printer) next() (Arg, error) {
	if len(p.args) == 0 {
		return Arg{}, errors.New("has no argument")
	}
	arg := p.args[0]
	p.args = p.args[1:]
	// DPC++ passes arguments without C's promotions. A bool has no sign bit, so it becomes
	// an int here. Other narrow integers keep their width, as only the format gives their sign.
	if arg.Bits == 1 {
		arg.Bits = 32
	}
	return arg, nil
}

// number consumes digits, of which none mean 0, or a star and its argument.
func (p *printer) number() (n int, err error) {
	if p.accept("*") {
		arg, err := p.next()
		if err != nil || arg.Float || len(arg.Components) != 1 {
			return 0, errors.New("has no argument for its star")
		}
		n = int(integer(min(arg.Bits, 32)).signed(arg.Components[0]))
	} else {
		n, err = strconv.Atoi("0" + p.span("0123456789"))
	}
	if err != nil || max(n, -n) > maxField {
		return 0, fmt.Errorf("is wider than the limit of %d", maxField)
	}
	return n, nil
}

func (p *printer) directive() (d directive, err error) {
	d = directive{flags: p.span("-+ #0"), precision: -1, components: 1, bits: 32}
	d.width, err = p.number()
	if d.width < 0 {
		d.flags, d.width = d.flags+"-", -d.width
	}
	if err == nil && p.accept(".") {
		d.precision, err = p.number()
	}
	if err == nil && p.accept("v") {
		d.components, err = p.number()
	}
	if err != nil {
		return d, err
	}
	switch p.span("hlzjtL") {
	case "hh":
		d.bits = 8
	case "h":
		d.bits = 16
	case "", "hl":
	default:
		d.bits = 64
	}
	if p.rest == "" {
		return d, errors.New("is cut short")
	}
	d.verb, p.rest = p.rest[0], p.rest[1:]
	return d, nil
}

func (p *printer) convert() (string, error) {
	d, err := p.directive()
	if err != nil || d.verb == '%' {
		return "%", err
	}
	wantsFloat := strings.IndexByte("aAeEfFgG", d.verb) >= 0
	if !wantsFloat && strings.IndexByte("diouxXcsp", d.verb) < 0 {
		return "", errors.New("is not a conversion")
	}
	arg, err := p.next()
	if err != nil {
		return "", err
	}
	if arg.Float != wantsFloat || len(arg.Components) != d.components {
		return "", errors.New("does not match the type of its argument")
	}
	fields := make([]string, len(arg.Components))
	for i, x := range arg.Components {
		switch {
		case wantsFloat:
			fields[i] = d.float(ToFloat(x, arg.Bits))
		case d.verb == 'c':
			fields[i] = d.pad("", string([]byte{byte(x)}), false)
		case d.verb == 's':
			fields[i] = d.text(p.text(x))
		case d.verb == 'p':
			fields[i] = d.pad("0x", strconv.FormatUint(x, 16), false)
		default:
			fields[i] = d.integer(x, integer(min(d.bits, arg.Bits)))
		}
	}
	return strings.Join(fields, ","), nil
}

// pad fills the field's width. Zeros, where the conversion allows them, go after the prefix.
func (d directive) pad(prefix, body string, zeros bool) string {
	field := prefix + body
	switch missing := max(d.width-len(field), 0); {
	case d.has('-'):
		return field + strings.Repeat(" ", missing)
	case zeros && d.has('0'):
		return prefix + strings.Repeat("0", missing) + body
	default:
		return strings.Repeat(" ", missing) + field
	}
}

func (d directive) inCase(s string) string {
	if d.verb < 'a' {
		return strings.ToUpper(s)
	}
	return s
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has('+'):
		return "+"
	case d.has(' '):
		return " "
	}
	return ""
}

func (d directive) text(s string) string {
	if d.precision >= 0 {
		s = s[:min(len(s), d.precision)]
	}
	return d.pad("", s, false)
}

func (d directive) integer(x uint64, w integer) string {
	prefix, base := "", 10
	x &= w.mask()
	switch d.verb {
	case 'd', 'i':
		prefix, x = d.sign(x >= w.sign()), min(x, -x&w.mask())
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if d.has('#') && x != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(x, base)
	if x == 0 && d.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if base == 8 && d.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return d.inCase(d.pad(prefix, digits, d.precision < 0))
}

func (d directive) float(x float64) string {
	prefix, verb := d.sign(math.Signbit(x)), d.verb|0x20
	switch {
	case math.IsNaN(x):
		return d.inCase(d.pad(prefix, "nan", false))
	case math.IsInf(x, 0):
		return d.inCase(d.pad(prefix, "inf", false))
	case verb == 'a':
		prefix += "0x"
	case d.precision < 0:
		d.precision = 6
	}
	digits, exponent := floatDigits(math.Abs(x), verb, d.precision)
	if hasPoint := strings.Contains(digits, "."); d.has('#') && !hasPoint {
		digits += "."
	} else if !d.has('#') && hasPoint && verb == 'g' {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return d.inCase(d.pad(prefix, digits+exponent, true))
}

// floatDigits formats x as C does, but keeps the trailing zeros of %g.
func floatDigits(x float64, verb byte, precision int) (digits, exponent string) {
	switch verb {
	case 'f':
		return strconv.FormatFloat(x, 'f', precision, 64), ""
	case 'a':
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'x', precision, 64)[len("0x"):], "p")
		return digits, "p" + exponent[:1] + strings.TrimPrefix(exponent[1:], "0")
	case 'g':
		precision = max(precision, 1) - 1
	}
	digits, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
	if power, _ := strconv.Atoi(exponent); verb == 'g' && power >= -4 && power <= precision {
		return floatDigits(x, 'f', precision-power)
	}
	return digits, "e" + exponent
}
