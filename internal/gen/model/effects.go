package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Effects is what an entry point does to memory and to the order of commands. Package
// internal/call/effects is generated from it, and explains the fields and the uses.
type Effects struct {
	Queue, CommandBuffer, Blocking *Var
	// KeepsIf is the flags that decide whether a new object goes on using host memory.
	KeepsIf            *Var
	Waits, RunsKernels bool
	Operands           []Operand
	Allocates          *Allocation
}

// Operand is a parameter that stands for memory.
type Operand struct {
	*Var
	Use string
	// Size is the parameter that is, or whose length is, the number of bytes. It may be nil.
	Size *Var
}

// Allocation is the pointer that an entry point returns.
type Allocation struct {
	Pointer *Var
	Kind    string
	OnHost  bool
	// Size holds the factors of its size in bytes.
	Size []*Var
	// FreedBy is nil unless the caller must free it.
	FreedBy *Function
}

// Destination returns the slice that the entry point fills, or nil.
func (e *Effects) Destination() *Var {
	for _, o := range e.Operands {
		if o.Use == "Write" && o.Shape == Slice {
			return o.Var
		}
	}
	return nil
}

// Any reports whether the entry point has any effect.
func (e *Effects) Any() bool {
	return e.Queue != nil || e.CommandBuffer != nil || e.Waits || e.Operands != nil || e.Allocates != nil
}

// Position returns the index of a parameter in the entry point's params struct.
func (f *Function) Position(v *Var) int { return slices.Index(append(f.Args(), f.Results()...), v) }

// Effects works out the effects of f. It fails if the overrides do not account for one of
// its pointers, so that a new entry point cannot be left out by mistake.
func (api *API) Effects(f *Function) (*Effects, error) {
	e := &Effects{Waits: slices.Contains(waits, f.C.Name), RunsKernels: slices.Contains(runsKernels, f.C.Name)}
	// A command is what can be waited for, through an event or a sync point.
	if f.Param("phEvent") != nil || f.Param("pSyncPoint") != nil {
		e.Queue = f.Param("hQueue")
		if e.Queue == nil {
			e.CommandBuffer = f.Param("hCommandBuffer")
		}
	}
	for _, v := range f.Args() {
		if listed(blocking, f.C.Name, v.C.Name) {
			e.Blocking = v
		}
		if listed(hostPointerFlags, f.C.Name, v.C.Name) {
			e.KeepsIf = v
		}
	}
	var err error
	e.Operands, err = operandsOf(f, e.Queue != nil || e.CommandBuffer != nil)
	if err != nil {
		return nil, err
	}
	e.Allocates, err = api.allocationOf(f)
	return e, err
}

func operandsOf(f *Function, isCommand bool) (operands []Operand, err error) {
	// A transfer to or from a slice has no size of its own in Go.
	size := f.Param("size")
	for _, v := range f.Args() {
		if _, isListed := override(uses, f.C.Name, v.C.Name); isListed && v.Type == "[]byte" {
			size = v
		}
	}
	for _, v := range f.Args() {
		use, _ := override(uses, f.C.Name, v.C.Name)
		switch {
		case use != "":
		case v.Type == "Ptr" && v.Role == "release":
			use = "Free"
		case v.Type == "Ptr":
			return nil, fmt.Errorf("%s: add %s to uses in overrides_effects.go", f.C.Name, v.C.Name)
		case isCommand && strings.TrimPrefix(v.Type, "[]") == "Mem":
			use = memObjectUse(f)
		default:
			continue
		}
		operands = append(operands, Operand{v, use, size})
	}
	return operands, nil
}

// memObjectUse returns the use of a command's only buffer or image, which is the other end
// of whatever the command transfers.
func memObjectUse(f *Function) string {
	switch {
	case f.Param("pPattern") != nil:
		return "Fill"
	case f.Param("pSrc") != nil:
		return "Write"
	case f.Param("pDst") != nil:
		return "Read"
	}
	return "Name"
}

func (api *API) allocationOf(f *Function) (*Allocation, error) {
	pointers := f.where(func(v *Var) bool { return v.IsResult() && v.Type == "Ptr" })
	if len(pointers) == 0 {
		return nil, nil
	}
	given, isListed := allocations[f.C.Name]
	if !isListed {
		return nil, fmt.Errorf("%s returns a pointer: add it to allocations in overrides_effects.go", f.C.Name)
	}
	a := &Allocation{Pointer: pointers[0], Kind: given.kind, OnHost: given.onHost}
	for name := range strings.FieldsSeq(cmp.Or(given.factors, "size")) {
		if factor := f.Param(name); factor != nil {
			a.Size = append(a.Size, factor)
		}
	}
	for _, other := range api.AllFunctions() {
		if other.C.Name == given.freedBy {
			a.FreedBy = other
		}
	}
	return a, nil
}
