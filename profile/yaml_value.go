package profile

import (
	"encoding"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/urmock/urmock/internal/support/lazy"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// read returns the encoded answer that node spells.
func (q query) read(node *yaml.Node) ([]byte, error) {
	value := reflect.New(q.Type).Elem()
	err := readValue(node, value)
	return info.Encode(value.Interface()), err
}

func readInto[T any](node *yaml.Node, into *T) error {
	return readValue(node, reflect.ValueOf(into).Elem())
}

func readValue(node *yaml.Node, into reflect.Value) error {
	node = resolve(node)
	switch {
	case node.Tag == "!!null":
		return errors.New("the value is missing")
	case node.Kind == yaml.SequenceNode:
		return readList(node.Content, into)
	case node.Kind != yaml.ScalarNode:
		return errors.New("want a value, not more keys")
	}
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(node.Value))
	case *string:
		*target = node.Value
		if strings.ContainsRune(node.Value, 0) {
			return errors.New("text cannot hold a NUL")
		}
	case *bool:
		if scalar(strings.ToLower(node.Value)).Decode(target) != nil || scalar(node.Value).ShortTag() == "!!null" {
			return fmt.Errorf("want true or false, not %q", node.Value)
		}
	case *float64:
		var err error
		*target, err = strconv.ParseFloat(node.Value, 64)
		if err != nil || math.IsNaN(*target) {
			return fmt.Errorf("want a number, not %q", node.Value)
		}
	case *time.Duration:
		var err error
		*target, err = time.ParseDuration(strings.ReplaceAll(node.Value, " ", ""))
		if err != nil || *target < 0 {
			return fmt.Errorf("want a time such as 5us, not %q", node.Value)
		}
	case *[]byte:
		var err error
		*target, err = hex.DecodeString(strings.ReplaceAll(node.Value, "-", ""))
		if err != nil {
			return fmt.Errorf("want pairs of hexadecimal digits, not %q", node.Value)
		}
	default:
		if into.Kind() == reflect.Slice || into.Kind() == reflect.Array {
			return fmt.Errorf("want a list in brackets, not %q", node.Value)
		}
		return readInteger(node.Value, into)
	}
	return nil
}

func readList(items []*yaml.Node, into reflect.Value) error {
	switch {
	case len(items) > maxEntries:
		return errTooManyEntries
	case into.Kind() == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	case into.Kind() == reflect.Array && into.Len() != len(items):
		return fmt.Errorf("want %d numbers, not %d", into.Len(), len(items))
	case into.Kind() != reflect.Array && !isFlagSet(into.Type()):
		return errors.New("want one value, not a list")
	}
	for i, item := range items {
		if resolve(item).Kind != yaml.ScalarNode {
			return errors.New("want a list of plain values")
		}
		element := reflect.New(into.Type()).Elem()
		if !into.CanUint() {
			element = into.Index(i)
		}
		if err := readValue(item, element); err != nil {
			return err
		}
		if into.CanUint() {
			into.SetUint(into.Uint() | element.Uint())
		}
	}
	return nil
}

func isFlagSet(t reflect.Type) bool { return strings.HasSuffix(t.Name(), "Flags") }

// unclearUnit matches a bare G, which is binary to some tools, and Gb, which is bits.
var unclearUnit = lazy.Regexp(`[\d\s]([kKmMgGtTpPeE]|[KMGTPE]i?b)\s*$`)

// readInteger reads a whole number, which may have a unit such as GiB.
func readInteger(text string, into reflect.Value) error {
	digits, base := strings.ReplaceAll(text, "_", ""), 10
	if rest, isHex := strings.CutPrefix(strings.ToLower(digits), "0x"); isHex {
		digits, base = rest, 16
	}
	// The 32-bit answers alone have a sign: a sensor reads -1 when it is absent.
	if into.Kind() == reflect.Int32 {
		n, err := strconv.ParseInt(digits, base, 32)
		into.SetInt(n)
		if err != nil {
			return fmt.Errorf("want a whole number of 32 bits, not %q", text)
		}
		return nil
	}
	n, err := strconv.ParseUint(digits, base, 64)
	isNumber := err == nil
	// A comma may mark thousands or a fraction, so it is refused.
	if !isNumber && strings.ContainsFunc(digits, unicode.IsLetter) && !strings.Contains(digits, ",") {
		if unclearUnit().MatchString(text) {
			return fmt.Errorf("the unit of %q is unclear: write it as in GiB, for 2³⁰ bytes, or GB, for 10⁹", text)
		}
		n, isNumber = parseSize(text)
	}
	switch {
	case !isNumber:
		return fmt.Errorf("want a whole number such as 1024 or 16 GiB, not %q", text)
	case into.CanUint() && !into.OverflowUint(n):
		into.SetUint(n)
	case into.CanInt() && n <= math.MaxInt:
		into.SetInt(int64(n))
	default:
		return fmt.Errorf("%s is too large", text)
	}
	return nil
}

func traitKeys() []string {
	return []string{"bandwidth", "latency", "tiles", "composite", "peers", "temperature", "memory_health", "pipes", "fine_grain_svm"}
}

func peerLevels() []string   { return []string{"none", "access", "atomics"} }
func healthStates() []string { return []string{"ok", "degraded", "critical", "replace"} }

func readTrait(e entry) (Setting[ur.Device], error) {
	switch e.key {
	case "bandwidth":
		perSecond := *e.value
		perSecond.Value = strings.TrimSuffix(perSecond.Value, "/s")
		return readSetting(&perSecond, Bandwidth, func(speed uint64) bool { return speed > 0 }, "a speed above zero")
	case "latency":
		return readSetting(e.value, Latency, func(t time.Duration) bool { return t <= time.Hour }, "an hour at most")
	case "tiles":
		return readSetting(e.value, Tiles, func(n int) bool { return n >= 1 && n <= maxTiles }, fmt.Sprint("1 to ", maxTiles))
	case "temperature":
		return readSetting(e.value, Temperature, func(c float64) bool { return !math.IsInf(c, 0) }, "a finite number")
	case "composite":
		return readSetting(e.value, Composite, func(bool) bool { return true }, "true or false")
	case "pipes":
		return readSetting(e.value, Pipes, func(bool) bool { return true }, "true or false")
	case "fine_grain_svm":
		return readSetting(e.value, FineGrainSVM, func(bool) bool { return true }, "true or false")
	case "peers":
		level, err := readChoice(e.value, peerLevels())
		return Peers(PeerLevel(level)), err
	default:
		state, err := readChoice(e.value, healthStates())
		return MemoryHealth(Health(state)), err
	}
}

func readSetting[T any](node *yaml.Node, set func(T) Setting[ur.Device], valid func(T) bool, want string) (Setting[ur.Device], error) {
	var value T
	err := readInto(node, &value)
	if err == nil && !valid(value) {
		err = fmt.Errorf("want %s, not %q", want, node.Value)
	}
	return set(value), err
}

func readChoice(node *yaml.Node, choices []string) (int, error) {
	i := slices.Index(choices, strings.ToLower(node.Value))
	if i < 0 {
		return 0, suggest.Unknown("value", node.Value, choices)
	}
	return i, nil
}
