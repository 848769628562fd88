package spirv

import "fmt"

// Needs is everything that a kernel can reach.
type Needs struct {
	// Functions have callees ahead of their callers, unless they recurse. The kernel's own comes last.
	Functions []*Function
	// Values are those at module scope. A constant follows its operands, but a variable
	// may come ahead of its initializer, which can hold its address.
	Values []*Value
}

// Reach returns what the kernel needs, or the first reason why it cannot be run:
// an unresolved import, or something invalid or unsupported.
//
// A function for which provided returns true is the caller's to implement: it is
// neither looked into nor listed. Provided may be nil.
func (k *Kernel) Reach(provided func(*Function) bool) (*Needs, error) {
	w := walk{module: k.module, provided: provided, progress: make([]progress, len(k.module.Functions)), seen: make([]bool, k.module.NumValues)}
	if err := w.function(k.Function, 1); err != nil {
		return nil, err
	}
	if err := k.checkModes(); err != nil {
		return nil, err
	}
	for i := 0; i < len(w.Values); i++ { //nolint:intrange // initializers add to the list as it is read
		if v := w.Values[i]; v.Op == OpVariable {
			if err := w.values(v.Args); err != nil {
				return nil, fmt.Errorf("variable %s: %w", v.Name(), err)
			}
		}
	}
	return &w.Needs, nil
}

type walk struct {
	Needs
	module   *Module
	provided func(*Function) bool
	progress []progress // by function
	seen     []bool     // by value
}

// progress is the state of one function in a walk.
type progress struct {
	started bool
	height  uint16 // the depth of its call tree, once that has been walked
}

func (w *walk) function(f *Function, depth int) error {
	switch p := w.progress[f.index]; {
	case depth+max(int(p.height), 1)-1 > maxCallDepth:
		return fmt.Errorf("calls nest deeper than the limit of %d", maxCallDepth)
	case p.started:
		return nil
	case f.err != nil:
		return f.locate(f.err)
	case len(f.Blocks) == 0:
		return fmt.Errorf("function %s %w", Demangle(f.Name), whyMissing(f.Name, f.language))
	}
	w.progress[f.index].started = true
	if err := w.values(f.globals); err != nil {
		return f.locate(err)
	}
	var below uint16
	for _, callee := range f.callees {
		if w.provided != nil && w.provided(callee) {
			continue
		}
		if err := w.function(callee, depth+1); err != nil {
			return err
		}
		below = max(below, w.progress[callee.index].height)
	}
	w.progress[f.index].height, w.Functions = below+1, append(w.Functions, f)
	return nil
}

// locate adds the function's name to an error. An entry point's wrapper has none.
func (f *Function) locate(err error) error {
	if f.Name == "" {
		return err
	}
	return fmt.Errorf("function %s: %w", Demangle(f.Name), err)
}

func (w *walk) values(values []*Value) error {
	for _, v := range values {
		if w.seen[v.Index] {
			continue
		}
		if err := w.module.faults[v]; err != nil {
			return err
		}
		w.seen[v.Index] = true
		if v.Op != OpVariable {
			if err := w.values(v.Args); err != nil {
				return err
			}
		}
		w.Values = append(w.Values, v)
	}
	return nil
}

// noteUses lists the module-scope values and the functions that f refers to. They are listed
// once, since many kernels may reach f.
func (f *Function) noteUses() {
	for _, block := range f.Blocks {
		for _, v := range block.Instructions {
			for _, arg := range v.Args {
				if arg.Block == nil {
					f.globals = append(f.globals, arg)
				}
			}
			if v.Op == OpFunctionCall {
				f.callees = append(f.callees, v.Callee)
			}
		}
	}
}
