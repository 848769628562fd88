package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
)

// Kind is what a record is about. It is also the key that marks the record's line.
type Kind string

// The kinds of record.
const (
	KindCall    Kind = "call"    // a call that has ended
	KindCommand Kind = "command" // a command that the simulator has run or failed
	KindITT     Kind = "itt"     // an annotation made by the next kernel command
	KindMark    Kind = "mark"    // a mark that the program set

	// These are only in recordings for replay.
	KindMemory   Kind = "memory"   // host memory that the last call read or wrote
	KindCallback Kind = "callback" // a callback that the driver made
)

// The first and last lines of a trace are not records.
const (
	kindHeader Kind = "format"
	kindEnd    Kind = "end"
)

// Kinds returns the kinds of record.
func Kinds() []Kind {
	return []Kind{KindCall, KindCommand, KindITT, KindMark, KindMemory, KindCallback}
}

// Record is one line of a trace.
type Record struct {
	Kind Kind
	// Line counts from 1, and JSON is its text.
	Line int
	JSON string

	// Function is the entry point of a call.
	Function ur.Function
	// Result is the outcome of a call or a command.
	Result ur.Result
	// Command is nil unless the record is one.
	Command *Command
	// Mark is the name of a mark. It is empty in one that only ends the last.
	Mark string
}

// Command is an entry of a queue that has run or failed.
type Command struct {
	// ID counts commands from 1, in the order in which they were enqueued.
	ID   uint64
	Kind ur.Command
	// These are names, such as "queue#1". Event and Kernel may be empty.
	Device, Queue, Event, Kernel string
	// Bytes is the amount that was copied or filled.
	Bytes uint64
	// After has the IDs of what it directly waited for.
	After []uint64
	// The times are virtual nanoseconds.
	Queued, Start, End uint64
	// Raced is set if it had a data race with a command that ran before it.
	Raced bool
}

// title is the name of the kernel, or else that of the kind.
func (c *Command) title() string {
	if c.Kernel != "" {
		return c.Kernel
	}
	return shortName(c.Kind)
}

// titles caches the demangled names of kernels, which are slow to compute.
type titles map[string]string

func (t titles) of(c *Command) string {
	title := c.title()
	if _, known := t[title]; !known {
		t[title] = kernelname.Short(title)
	}
	return t[title]
}

func shortName(enum interface{ MarshalText() ([]byte, error) }) string {
	text, _ := enum.MarshalText() // Those of package ur cannot fail.
	return string(text)
}

// parser remembers the names that it has looked up.
type parser struct {
	functions memo[ur.Function, *ur.Function]
	results   memo[ur.Result, *ur.Result]
	commands  memo[ur.Command, *ur.Command]
	fields    map[ur.Function][]string
}

type memo[T any, P interface {
	*T
	UnmarshalText([]byte) error
}] map[string]T

func (m *memo[T, P]) parse(value gjson.Result) (T, error) {
	const maxKept = 1024
	if known, ok := (*m)[value.Str]; ok && value.Type == gjson.String {
		return known, nil
	}
	var parsed T
	if value.Type != gjson.String {
		return parsed, errors.New("want a name")
	}
	if len(*m) == 0 || len(*m) == maxKept {
		*m = memo[T, P]{}
	}
	err := P(&parsed).UnmarshalText([]byte(value.Str))
	if err == nil {
		(*m)[value.Str] = parsed
	}
	return parsed, err
}

// parse fills in a record from its JSON, which is a valid object.
func (p *parser) parse(r *Record) error {
	line := gjson.Parse(r.JSON)
	r.Kind = kindOf(line)
	var member func(r *Record, key string, value gjson.Result) error
	switch r.Kind {
	case "":
		return fmt.Errorf("the line has none of the keys %q", Kinds())
	case KindCall:
		member = p.callMember
	case KindCommand:
		r.Command, member = &Command{}, p.commandMember
	case KindMark:
		member = markMember
	default:
		return nil
	}
	var inputs, outputs gjson.Result
	for key, value := range line.ForEach {
		if err := member(r, key.Str, value); err != nil {
			return fmt.Errorf("%.40q: %w", key.Str, err)
		}
		switch key.Str {
		case "in":
			inputs = value
		case "out":
			outputs = value
		}
	}
	if r.Command != nil && r.Command.End < r.Command.Start {
		return errors.New("the command ends before it starts")
	}
	return cmp.Or(p.checkParameters(r.Function, inputs), p.checkParameters(r.Function, outputs))
}

func (p *parser) checkParameters(f ur.Function, list gjson.Result) error {
	if !list.Exists() {
		return nil
	}
	names := p.fields[f]
	if names == nil {
		for field := range ur.Fields(f.NewParams()) {
			names = append(names, field.Name)
		}
		p.fields[f] = names
	}
	for key := range list.ForEach {
		if !slices.Contains(names, key.Str) {
			return suggest.Unknown("parameter of "+f.String(), key.Str, names)
		}
	}
	return nil
}

func kindOf(line gjson.Result) (kind Kind) {
	for key, value := range line.ForEach {
		switch Kind(key.Str) {
		case KindCall, KindCommand, KindITT, KindMark, KindMemory, KindCallback, kindHeader:
			return Kind(key.Str)
		case kindEnd:
			if value.Type == gjson.True {
				kind = kindEnd
			}
		}
	}
	return kind
}

var errUnknownKey = fmt.Errorf("version %d has no such key", Version)

func (p *parser) callMember(r *Record, key string, value gjson.Result) (err error) {
	switch key {
	case "call":
		r.Function, err = p.functions.parse(value)
	case "error":
		r.Result, err = p.results.parse(value)
	case "in", "out":
		if !value.IsObject() {
			err = errors.New("want an object")
		}
	default:
		err = errUnknownKey
	}
	return err
}

func markMember(r *Record, key string, value gjson.Result) (err error) {
	if key != "mark" {
		return errUnknownKey
	}
	r.Mark, err = text(value)
	return err
}

func (p *parser) commandMember(r *Record, key string, value gjson.Result) (err error) {
	switch c := r.Command; key {
	case "command":
		c.ID, err = number(value)
	case "kind":
		c.Kind, err = p.commands.parse(value)
	case "kernel":
		c.Kernel, err = text(value)
	case "bytes":
		c.Bytes, err = number(value)
	case "device":
		c.Device, err = text(value)
	case "queue":
		c.Queue, err = text(value)
	case "event":
		c.Event, err = text(value)
	case "after":
		c.After, err = numbers(value)
	case "queued":
		c.Queued, err = number(value)
	case "start":
		c.Start, err = number(value)
	case "end":
		c.End, err = number(value)
	case "reads", "writes":
		if !value.IsArray() {
			err = errors.New("want a list")
		}
	case "raced":
		c.Raced = value.Bool()
		if !value.IsBool() {
			err = errors.New("want true or false")
		}
	case "error":
		r.Result, err = p.results.parse(value)
	default:
		err = errUnknownKey
	}
	return err
}

func text(value gjson.Result) (string, error) {
	if value.Type != gjson.String {
		return "", errors.New("want a string")
	}
	return value.Str, nil
}

func number(value gjson.Result) (uint64, error) {
	n, err := strconv.ParseUint(value.Raw, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("want a whole number, not %.40q", value.Raw)
	}
	return n, nil
}

func numbers(list gjson.Result) (all []uint64, err error) {
	if !list.IsArray() {
		return nil, errors.New("want a list")
	}
	for _, value := range list.ForEach {
		n, err := number(value)
		if err != nil {
			return nil, err
		}
		all = append(all, n)
	}
	return all, nil
}
