package debuginfo

import "github.com/urmock/urmock/internal/compute/spirv"

// Function is a function of the source.
type Function struct {
	Name, File string
	Line       int
	// Artificial is set if the compiler wrote it.
	Artificial, Optimized bool
	Result                *Type
}

// Scope is a function's body or a block in it.
type Scope struct {
	// Parent is nil for the body.
	Parent    *Scope
	Function  *Function
	Variables []*Variable
}

// Variable is a variable or a parameter.
type Variable struct {
	Name, File string
	Line       int
	Type       *Type
	IsParam    bool
	// IsStatic is set if all calls share it, as they do a variable in local memory.
	IsStatic bool
}

// enclosing returns the block or the function that a scope stands for, or nothing if it is in no
// function.
func enclosing(scope spirv.Description) spirv.Description {
	for range maxDepth {
		switch scope.Op() {
		case opDiscriminator:
			scope = scope.Ref(2)
		case opTemplate:
			scope = scope.Ref(0)
		case opFunction:
			return scope
		case opLexicalBlock:
			if scope.Len() <= 4 { // A namespace also has a name.
				return scope
			}
			return spirv.Description{}
		default:
			return spirv.Description{}
		}
	}
	return spirv.Description{}
}

// fileOf returns the file of a block, and "" for a function. That is another than the function's
// if the body has an #include.
func fileOf(scope spirv.Description) string {
	if scope.Op() == opLexicalBlock || scope.Op() == opDiscriminator {
		return scope.File(0)
	}
	return ""
}

// index goes through the binary that a description is in, unless that has been done.
func (r *reader) index(of spirv.Description) {
	if r.indexed[of] {
		return
	}
	for d := range of.Neighbours() {
		r.indexed[d] = true
		switch d.Op() {
		case opLocalVariable, opGlobalVariable:
			scope := enclosing(d.Ref(5))
			r.declared[scope] = append(r.declared[scope], d)
		case opBasic, opTypedef, opEnum, opComposite:
			r.named = append(r.named, d)
		}
	}
}

// scopeOf returns nil for what is not within a function.
func (r *reader) scopeOf(d spirv.Description) *Scope {
	d = enclosing(d)
	s, known := r.scopes[d]
	if known || d.Op() == 0 || r.depth == maxDepth {
		return s
	}
	r.index(d)
	r.scopes[d], s = nil, new(Scope)
	if d.Op() == opFunction {
		s.Function = &Function{
			Name: spirv.Demangle(d.Text(0)), File: d.File(2), Line: d.Number(3), Result: r.typeOf(d.Ref(1).Ref(1)),
			Artificial: d.Number(7)&flagArtificial != 0, Optimized: d.Number(7)&flagOptimized != 0,
		}
	} else {
		r.depth++
		s.Parent = r.scopeOf(d.Ref(3))
		r.depth--
		if s.Parent == nil {
			return nil
		}
		s.Function = s.Parent.Function
	}
	s.Variables, r.scopes[d] = r.variablesIn(d), s
	return s
}

func (r *reader) variablesIn(scope spirv.Description) (variables []*Variable) {
	for _, d := range r.declared[scope] {
		variables = append(variables, r.variableOf(d))
	}
	return variables
}

func (r *reader) variableOf(d spirv.Description) *Variable {
	const argumentNumber = 7 // the operand that only a parameter has
	if r.variables[d] == nil {
		r.variables[d] = &Variable{
			Name: d.Text(0), Type: r.typeOf(d.Ref(1)), File: d.File(2), Line: d.Number(3),
			IsParam: d.Op() == opLocalVariable && d.Len() > argumentNumber, IsStatic: d.Op() == opGlobalVariable,
		}
	}
	return r.variables[d]
}

// Globals returns the variables that are declared outside of functions.
func (r *reader) Globals() []*Variable { return r.variablesIn(spirv.Description{}) }
