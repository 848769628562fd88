package ur

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/support/suggest"
)

// names prints and parses the values of one enum or flag set.
type names struct {
	typeName string
	prefix   string
	isFlags  bool
	// values is in ascending order.
	values []name
}

type name struct {
	value uint32
	short string
}

func (n *names) long(v uint32) string { return string(n.format(v, n.prefix)) }

func (n *names) short(v uint32) []byte {
	text := n.format(v, "")
	if n == &resultNames {
		return []byte(strings.TrimPrefix(string(text), "ERROR_"))
	}
	return text
}

func (n *names) format(v uint32, prefix string) []byte {
	if !n.isFlags {
		i, known := slices.BinarySearchFunc(n.values, v, func(e name, v uint32) int { return cmp.Compare(e.value, v) })
		if known {
			return []byte(prefix + n.values[i].short)
		}
		return strconv.AppendUint(nil, uint64(v), 10)
	}
	if v == 0 {
		return []byte("0")
	}
	var text []byte
	for _, flag := range n.values {
		if v&flag.value != 0 {
			text = append(text, "|"+prefix+flag.short...)
			v &^= flag.value
		}
	}
	if v != 0 {
		text = strconv.AppendUint(append(text, "|0x"...), uint64(v), 16)
	}
	return text[1:]
}

func (n *names) parse(into *uint32, text []byte) error {
	terms := []string{string(text)}
	if n.isFlags {
		terms = strings.Split(terms[0], "|")
	}
	var all uint32
	for _, term := range terms {
		v, err := n.parseTerm(strings.TrimSpace(term))
		if err != nil {
			return err
		}
		all |= v
	}
	*into = all
	return nil
}

func (n *names) parseTerm(term string) (uint32, error) {
	short := strings.TrimPrefix(strings.ToUpper(term), n.prefix)
	for _, e := range n.values {
		if e.short == short || strings.TrimPrefix(e.short, "ERROR_") == short {
			return e.value, nil
		}
	}
	if number, err := strconv.ParseUint(term, 0, 32); err == nil {
		return uint32(number), nil
	}
	known := make([]string, len(n.values))
	for i, e := range n.values {
		known[i] = string(n.short(e.value))
	}
	return 0, suggest.Unknown(n.typeName, short, known)
}
