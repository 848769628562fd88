// Package calljson turns calls into the JSON of a trace, and a trace's outputs back
// into a call's. docs/traces.md describes the JSON.
package calljson

import (
	"reflect"
	"strconv"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Encoder writes calls with names in place of addresses. It learns the names from
// the calls, so it must see them all, in order. The zero value is ready to use, by
// one goroutine at a time.
type Encoder struct {
	// Mock, if not nil, is asked about the pointers that no call has handed out.
	Mock *urmock.Mock

	// lossless keeps long answers, of which otherwise only a digest is written.
	lossless bool

	plans  map[ur.Function]*plan
	coders map[reflect.Type]coder
	memory addressBook
	// name is room for that of one pointer.
	name []byte
	// recent spares the handles in use the making of their names.
	recent [251]struct {
		handle handles.Handle
		name   string
	}
	// renamed has the recorded names of the handles that a [Decoder] made.
	renamed map[handles.Handle]string
}

// NewRecordingEncoder returns an encoder that keeps what a replay needs: long
// answers, the host's allocations and the addresses of freed memory.
func NewRecordingEncoder() *Encoder {
	return &Encoder{lossless: true, memory: addressBook{byName: map[string]*Allocation{}, onHost: map[*Allocation]bool{}}}
}

// plan is how to write one entry point's calls.
type plan struct {
	head            string
	inputs, outputs []member
	// afterFailure are the outputs that a call may give although it fails.
	afterFailure []member
	allocates    effects.Kind
	// released has the pointers that the call ends the life of.
	released []effects.Param
}

// member is a field of a struct.
type member struct {
	index int
	key   string
	code  coder
	// keepsZero is set if a zero value is written too.
	keepsZero bool
}

func newMember(index int, name string, code coder) member {
	return member{index: index, key: strconv.Quote(name) + ":", code: code}
}

func (e *Encoder) planOf(p ur.Params) *plan {
	if known := e.plans[p.Function()]; known != nil {
		return known
	}
	if e.plans == nil {
		e.plans = map[ur.Function]*plan{}
	}
	does := effects.Of(p.Function())
	made := &plan{head: `{"call":"` + p.Function().String() + `"`, allocates: does.Allocates}
	for _, operand := range does.Operands {
		if operand.Use == effects.Free || operand.Use == effects.Unmap {
			made.released = append(made.released, operand.Param)
		}
	}
	index := 0
	for field, value := range ur.Fields(p) {
		_, isOperand := does.Operand(field.Name)
		e.planField(made, index, field, value.Type(), isOperand)
		index++
	}
	e.plans[p.Function()] = made
	return made
}

func (e *Encoder) planField(p *plan, index int, field ur.Field, t reflect.Type, isOperand bool) {
	m := newMember(index, field.Name, e.fieldCoder(field.Name, t, isOperand))
	m.keepsZero = t.Kind() != reflect.Slice && t.Kind() != reflect.Pointer && field.Role != ur.RoleCount
	switch {
	case !field.Role.IsOutput():
		p.inputs = append(p.inputs, m)
	case field.Name == "PropValue":
		// The buffer is an input. AppendOutputs writes what it holds.
		p.inputs = append(p.inputs, newMember(index, field.Name, appendCapacity))
	case t.Kind() == reflect.Pointer:
		p.inputs = append(p.inputs, newMember(index, field.Name, appendWanted))
		p.outputs = append(p.outputs, m)
	default:
		p.outputs = append(p.outputs, m)
		if field.Kind == handles.Program {
			p.afterFailure = append(p.afterFailure, newMember(index, field.Name, m.code))
		}
	}
}

func (e *Encoder) fieldCoder(name string, t reflect.Type, isOperand bool) coder {
	switch {
	case name == "IL" || name == "Source" && t == reflect.TypeFor[[]byte]():
		return appendCode
	case name == "Binaries" && t == reflect.TypeFor[[][]byte]():
		return listCoder(appendCode)
	case isOperand && t == reflect.TypeFor[[]byte]():
		return e.appendTransfer
	}
	return e.coderOf(t)
}

func appendWanted(b []byte, _ reflect.Value) []byte { return append(b, `"wanted"`...) }

func appendCapacity(b []byte, v reflect.Value) []byte {
	return append(strconv.AppendInt(append(b, `"host[`...), int64(v.Len()), 10), `]"`...)
}

func appendCode(b []byte, v reflect.Value) []byte { return appendDigest(b, v.Bytes()) }

// appendTransfer writes where a command's data is, as the command may not have run.
func (e *Encoder) appendTransfer(b []byte, v reflect.Value) []byte {
	b, isNamed := e.appendPlace(append(b, '"'), ur.PtrTo(v.Bytes()))
	if !isNamed {
		b = append(b, "host"...)
	}
	return append(strconv.AppendInt(append(b, '['), int64(v.Len()), 10), `]"`...)
}

// AppendCall appends the line of a call that has ended with err.
func (e *Encoder) AppendCall(b []byte, p ur.Params, err error) []byte {
	plan, call := e.planOf(p), reflect.ValueOf(p).Elem()
	b = appendObject(append(append(b, plan.head...), `,"in":`...), plan.inputs, call)

	withoutOutputs := len(b)
	b = append(b, `,"out":`...)
	if err != nil {
		b = appendObject(b, plan.afterFailure, call)
	} else {
		b = e.appendOutputs(b, plan, p, call)
	}
	if len(b) == withoutOutputs+len(`,"out":{}`) {
		b = b[:withoutOutputs]
	}
	if err != nil {
		b = e.AppendValue(append(b, `,"error":`...), reflect.ValueOf(ur.ResultOf(err)))
	}
	return append(b, "}\n"...)
}

// AppendInputs appends the object that [Encoder.AppendCall] would write as "in".
func (e *Encoder) AppendInputs(b []byte, p ur.Params) []byte {
	return appendObject(b, e.planOf(p).inputs, reflect.ValueOf(p).Elem())
}

func (e *Encoder) appendOutputs(b []byte, plan *plan, p ur.Params, call reflect.Value) []byte {
	if query, ok := p.(ur.QueryParams); ok {
		return e.appendAnswer(b, query.Query().Property, call)
	}
	if plan.allocates != "" {
		e.noteAllocation(p, plan.allocates)
	}
	for _, pointer := range plan.released {
		e.noteRelease(pointer.In(p))
	}
	return appendObject(b, plan.outputs, call)
}

func appendObject(b []byte, members []member, v reflect.Value) []byte {
	b = append(b, '{')
	start := len(b)
	for i := range members {
		m := &members[i]
		field := v.Field(m.index)
		if !m.keepsZero && isEmpty(field) {
			continue
		}
		if len(b) > start {
			b = append(b, ',')
		}
		b = m.code(append(b, m.key...), field)
	}
	return append(b, '}')
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice {
		return v.Len() == 0
	}
	return v.IsZero()
}
