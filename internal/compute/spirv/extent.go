package spirv

import "fmt"

// extent is the size of a constant once it is written out. Constants can share
// their parts, so that may be far more than the size of the module.
type extent struct{ depth, words int }

// measure works out the extent of a constant, whose operands have been measured.
func (m *Module) measure(v *Value) error {
	if v.Op == OpVariable || len(v.Args) == 0 {
		return nil
	}
	total := extent{words: 1}
	if v.Op != OpConstantComposite {
		total.words += v.Type.Scalars
	}
	for _, arg := range v.Args {
		part := m.extentOf(arg)
		total = extent{max(total.depth, part.depth+1), min(total.words+part.words, maxInitialWords+1)}
	}
	if total.depth > maxConstantDepth {
		return fmt.Errorf("constants nest deeper than the limit of %d", maxConstantDepth)
	}
	m.extents[v] = total
	return nil
}

func (m *Module) extentOf(v *Value) extent {
	if len(v.Args) > 0 && v.Op != OpVariable {
		return m.extents[v]
	}
	return extent{words: blankWords(v.Type)}
}

// blankWords is the extent of a scalar or a zero value. It is capped, because whole pages of
// zeros cost nothing.
func blankWords(t *Type) int { return max(1, min(t.Size, 64<<10)/8) }

func (m *Module) checkInitialValues() error {
	words := 0
	for _, v := range m.Globals {
		switch {
		case v.Type.Storage == StorageClassWorkgroup:
		case len(v.Args) > 0:
			words += m.extentOf(v.Args[0]).words
		default:
			words += blankWords(v.Type.Elem)
		}
	}
	if words > maxInitialWords {
		return fmt.Errorf("the initial values of the program's variables are over the limit of %d words", maxInitialWords)
	}
	return nil
}
