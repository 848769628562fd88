// Package debuginfo reads what a SPIR-V module says of its source: types, scopes and variables.
// It reads OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo.100 and 200.
//
// A [Map] is made while a kernel is compiled, as its [ir.Instrumenter]. It asks for a pause
// wherever the line changes, and for a write to a mirror wherever the module binds a variable to
// a value or an address. So each work-item's private memory always says where its variables are,
// even while other work-items run, and [Map.Locate] has only to read that.
package debuginfo

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Call is one call of a function, known by the calls that lead to it. All are known before the kernel
// runs, except those under a recursive function, of which a [CallStack] makes a copy for each activation.
type Call struct {
	Function *Function
	// From is zero for the kernel itself.
	From Position
	// Hidden is set for a function that the user did not write. It has no stops and no variables.
	Hidden bool

	homes  map[*Variable][]*home
	result *home
	lines  map[sourceLine]bool // those that have a stop so far
	// recursive is set for a recursive function's own call. Activation is nil except in a copy.
	recursive  bool
	activation *activation
}

type sourceLine struct {
	file   string
	number int
}

// Within reports whether c is outer, or is made while that runs.
func (c *Call) Within(outer *Call) bool {
	for c != nil && c != outer {
		c = c.From.Call
	}
	return c != nil
}

// Position is a line as one call runs it.
type Position struct {
	Call  *Call
	Scope *Scope
	File  string
	Line  int
}

// SameLine reports whether two positions differ in their scopes at most.
func (p Position) SameLine(q Position) bool {
	return p.Call == q.Call && p.Line == q.Line && p.File == q.File
}

// Stack returns p and the positions of the calls that lead to it, without those that are hidden.
func (p Position) Stack() (stack []Position) {
	for ; p.Call != nil; p = p.Call.From {
		if !p.Call.Hidden {
			stack = append(stack, p)
		}
	}
	return stack
}

// Stop is the mark of a pause. Its line is about to run, or to go on.
type Stop struct {
	Position
	// Index is its place in [Map.Stops].
	Index int
	// BeginsLine is set where a breakpoint on the line belongs, and BeginsCall where one on the
	// function does.
	BeginsLine, BeginsCall bool
}

// Bound is the mark of the pauses at the two ends of a kernel.
type Bound uint8

// The bounds.
const (
	Entry Bound = iota
	Exit
)

// Map relates one compilation of a kernel to its source.
type Map struct {
	reader
	Kernel *spirv.Kernel
	// Stops are in the order of the code. There are none if the module has no lines.
	Stops []*Stop

	isLibrary func(finding.Frame) bool
	cycles    map[*spirv.Function]int
	calls     map[callKey]*Call
	functions map[*spirv.Function]*function
	lines     map[spirv.Location]finding.Frame
	statics   map[*Variable]*home
	params    []*home
	last      Position // of the latest stop
	// outermost stands for the code that is under no recursive function.
	outermost *activation
}

// callKey identifies a call: the first is made in the module, and the second was inlined by the
// compiler in the function that the first calls.
type callKey struct {
	caller    *ir.Place
	inlinedAt spirv.Description
	function  *Function
}

// function is what is known of a function of the module.
type function struct {
	bindings map[*spirv.Value][]spirv.Binding
	// scope is its body's. If the module describes none, it is made up.
	scope  *Scope
	madeUp bool
	// fresh is set while the block that is being translated has no stop, and loopHead if a loop
	// returns to that block.
	fresh, loopHead bool
}

// NewMap returns the instrumenter for a kernel. Functions for which isLibrary is true are hidden.
func NewMap(kernel *spirv.Kernel, isLibrary func(finding.Frame) bool) *Map {
	return &Map{
		reader: newReader(), Kernel: kernel, isLibrary: isLibrary, cycles: kernel.Cycles(),
		functions: map[*spirv.Function]*function{}, lines: map[spirv.Location]finding.Frame{},
	}
}

// HasVariables reports whether the module describes any variable of the kernel's own functions.
func (m *Map) HasVariables() bool {
	return slices.ContainsFunc(m.Stops, func(s *Stop) bool { return len(s.Scope.Variables) > 0 || len(s.Call.homes) > 0 })
}

// Text returns that of a source file, and whether the module carries it. Modules that were linked
// may each have a file of the same name, and the kernel's own comes first.
func (m *Map) Text(file string) (text string, carried bool) {
	needs, _ := lower.Reach(m.Kernel)
	for _, f := range slices.Backward(needs.Functions) {
		text, carried = f.Blocks[0].Terminator().SourceText(file)
		if carried {
			break
		}
	}
	return text, carried
}

// Before implements [ir.Instrumenter].
func (m *Map) Before(place *ir.Place) (notes []ir.Note) {
	v := place.Value
	beginsBlock := v == v.Block.Instructions[0]
	if beginsBlock && v.Block.Index == 0 && place.Caller == nil {
		notes = m.begin()
	}
	f := m.function(v.Block.Function)
	if beginsBlock {
		f.fresh, f.loopHead = true, slices.ContainsFunc(v.Block.Preds, func(b *spirv.Block) bool { return b.Index >= v.Block.Index })
	}
	if beginsBlock && v.Block.Index == 0 && m.isRecursive(place) {
		m.call(place.Caller, spirv.Description{}, f.scope.Function, 0).recursive = true
		notes = append(notes, pause(entered{}))
	}
	for _, b := range f.bindings[v] {
		notes = m.bind(notes, place, b)
	}
	own := m.position(place)
	// Hidden code that has been inlined belongs to the line that called it.
	shown := own
	for shown.Call != nil && shown.Call.Hidden && m.isInlined(shown.Call, place) {
		shown = shown.Call.From
	}
	if v.Op != spirv.OpPhi && v.Op != spirv.OpVariable && shown.Line != 0 && !shown.Call.Hidden && (shown != m.last || f.fresh) {
		notes = append(notes, pause(m.addStop(shown, f)))
	}
	switch {
	case v.Op == spirv.OpReturn && place.Caller == nil:
		notes = append(notes, pause(Exit))
	case v.Op == spirv.OpReturnValue && !own.Call.Hidden && !m.isInlined(own.Call, place):
		if own.Call.result == nil {
			own.Call.result = newHome()
		}
		notes = append(notes, own.Call.result.note(binding{}, v.Args[0]))
	}
	switch {
	case m.callsRecursive(v):
		// The line goes on with a stop of its own after the call, as it does after any other.
		notes, m.last = append(notes, pause(&callSite{own})), Position{}
	case m.isRecursive(place) && (v.Op == spirv.OpReturn || v.Op == spirv.OpReturnValue):
		notes = append(notes, pause(returned{}))
	}
	return notes
}

// begin starts afresh, since a kernel may be translated twice, and notes the arguments and the
// variables at module scope.
func (m *Map) begin() (notes []ir.Note) {
	m.Stops, m.params, m.calls, m.statics = nil, nil, map[callKey]*Call{}, map[*Variable]*home{}
	m.outermost = newActivation(Position{})
	for _, param := range m.Kernel.Function.Params {
		h := newHome()
		m.params, notes = append(m.params, h), append(notes, h.note(binding{declares: isByValue(param)}, param))
	}
	needs, _ := lower.Reach(m.Kernel) // A kernel is translated only if that has succeeded.
	for _, v := range needs.Values {
		if d := v.Description(); v.Op == spirv.OpVariable && d.Op() == opGlobalVariable {
			m.index(d)
			h := newHome()
			m.statics[m.variableOf(d)], notes = h, append(notes, h.note(binding{declares: true}, v))
		}
	}
	return append(notes, pause(Entry))
}

func (m *Map) addStop(at Position, in *function) *Stop {
	c, line := at.Call, sourceLine{at.File, at.Line}
	s := &Stop{Position: at, Index: len(m.Stops), BeginsCall: len(c.lines) == 0}
	// An optimiser copies and interleaves lines, so any piece of one may be where it begins.
	s.BeginsLine = !c.lines[line] || in.fresh && in.loopHead || c.Function.Optimized && (in.fresh || !at.SameLine(m.last))
	m.Stops, m.last, in.fresh, c.lines[line] = append(m.Stops, s), at, false, true
	return s
}

func (m *Map) function(f *spirv.Function) *function {
	if known := m.functions[f]; known != nil {
		return known
	}
	info := &function{bindings: f.Bindings()}
	m.functions[f] = info
	for _, block := range f.Blocks {
		for _, v := range block.Instructions {
			scope, inlinedAt := v.Scope()
			for depth := 0; inlinedAt.Op() == opInlinedAt && depth < maxDepth; depth++ {
				scope, _, inlinedAt = inlinedAt.InlinedAt()
			}
			info.scope = m.scopeOf(scope)
			if info.scope != nil {
				for info.scope.Parent != nil {
					info.scope = info.scope.Parent
				}
				return info
			}
		}
	}
	first := m.line(f.Blocks[0].Terminator())
	info.madeUp = true
	info.scope = &Scope{Function: &Function{Name: first.Function, File: first.File, Artificial: first.Line == 0, Result: Void()}}
	return info
}

func (m *Map) line(v *spirv.Value) finding.Frame {
	frame, known := m.lines[v.Location()]
	if !known {
		frame = v.Frames()[0]
		m.lines[v.Location()] = frame
	}
	return frame
}

func (m *Map) isHidden(f *Function) bool {
	return f.Artificial || m.isLibrary(finding.Frame{Function: f.Name, File: f.File})
}

// isInlined reports whether the compiler has put a call into the function that has a place.
func (m *Map) isInlined(c *Call, place *ir.Place) bool {
	return c != m.calls[callKey{caller: place.Caller, function: m.function(place.Value.Block.Function).scope.Function}]
}

// position returns where an instruction is. One without a scope has no line.
func (m *Map) position(place *ir.Place) Position {
	if place == nil {
		return Position{}
	}
	v := place.Value
	f, line := m.function(v.Block.Function), m.line(v)
	described, inlinedAt := v.Scope()
	scope := m.scopeOf(described)
	if scope == nil {
		scope, inlinedAt = f.scope, spirv.Description{}
		if !f.madeUp {
			line = finding.Frame{}
		}
	}
	return Position{m.call(place.Caller, inlinedAt, scope.Function, 0), scope, line.File, line.Line}
}

func (m *Map) call(caller *ir.Place, inlinedAt spirv.Description, f *Function, depth int) *Call {
	if inlinedAt.Op() != opInlinedAt {
		inlinedAt = spirv.Description{}
	}
	key := callKey{caller, inlinedAt, f}
	if c := m.calls[key]; c != nil {
		return c
	}
	c := &Call{Function: f, Hidden: m.isHidden(f), homes: map[*Variable][]*home{}, lines: map[sourceLine]bool{}}
	described, line, outer := inlinedAt.InlinedAt()
	if scope := m.scopeOf(described); scope != nil && depth < maxDepth {
		c.From = Position{m.call(caller, outer, scope.Function, depth+1), scope, cmp.Or(fileOf(described), scope.Function.File), line}
	} else {
		c.From = m.position(caller)
	}
	m.calls[key] = c
	return c
}

// bind adds the notes for a binding, unless it is in a hidden function.
func (m *Map) bind(notes []ir.Note, place *ir.Place, b spirv.Binding) []ir.Note {
	scope := m.scopeOf(b.Ref(0).Ref(5))
	if scope == nil || b.Ref(0).Op() != opLocalVariable || m.isHidden(scope.Function) {
		return notes
	}
	c, variable, bound := m.call(place.Caller, b.InlinedAt, scope.Function, 0), m.variableOf(b.Ref(0)), readBinding(b)
	i := slices.IndexFunc(c.homes[variable], func(h *home) bool { return h.part == bound.part })
	if i < 0 {
		i, c.homes[variable] = len(c.homes[variable]), append(c.homes[variable], newHome())
		c.homes[variable][i].part = bound.part
	}
	if b.Value != nil && !m.isAtHand(b.Value, place.Value) {
		bound.constant, b.Value = Contents{}, nil
	}
	h := c.homes[variable][i]
	notes, h.shared = append(notes, h.note(bound, b.Value)), m.isRecursive(place)
	if h.shared {
		notes = append(notes, pause(rebound{h}))
	}
	return notes
}

// isAtHand reports whether the kernel has a value at an instruction. A recursive function keeps only
// what it needs across its blocks and calls.
func (m *Map) isAtHand(v, instruction *spirv.Value) bool {
	if v.Block == nil || m.cycles[v.Block.Function] == 0 || v.Op == spirv.OpVariable || v.Op == spirv.OpFunctionParameter {
		return precedes(v, instruction)
	}
	return v.Block == instruction.Block && v.Index < instruction.Index && !slices.ContainsFunc(v.Block.Instructions, func(between *spirv.Value) bool {
		return v.Index < between.Index && between.Index < instruction.Index && len(between.Callees()) > 0
	})
}

// precedes reports whether a value is computed on every path to an instruction. Optimisers do not
// keep that true of the operands of bindings.
func precedes(v, instruction *spirv.Value) bool {
	if v.Block == nil || v.Block == instruction.Block {
		return v.Block == nil || v.Index < instruction.Index
	}
	seen := map[*spirv.Block]bool{v.Block: true}
	for work := []*spirv.Block{instruction.Block}; len(work) > 0 && v.Block.Index > 0; work = work[1:] {
		if work[0].Index == 0 {
			return false
		}
		for _, before := range work[0].Preds {
			if !seen[before] {
				seen[before], work = true, append(work, before)
			}
		}
	}
	return true
}
