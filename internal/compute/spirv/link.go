package spirv

import (
	"errors"
	"fmt"
	"slices"
)

// symbol is one unit's definition or import of a linked name.
type symbol struct {
	kind   LinkageType
	reader *reader
	id     uint32
}

// rank orders the kinds of linkage by which is preferred.
func (s symbol) rank() int {
	return slices.Index([]LinkageType{LinkageTypeImport, LinkageTypeLinkOnceODR, LinkageTypeExport}, s.kind)
}

// resolveSymbols points every id that has linkage at the one object of its name.
func resolveSymbols(readers []*reader) error {
	if len(readers) < 2 {
		return nil
	}
	var names []string
	declared := map[string][]symbol{}
	for _, r := range readers {
		for _, at := range r.declarations {
			op, operands := r.instruction(at)
			if op != OpFunction && op != OpVariable {
				continue
			}
			if name, kind, ok := r.linkage(operands[1]); ok {
				if declared[name] == nil {
					names = append(names, name)
				}
				declared[name] = append(declared[name], symbol{kind, r, operands[1]})
			}
		}
	}
	for _, name := range names {
		if err := unify(declared[name]); err != nil {
			return fmt.Errorf("cannot link: %s %w", Demangle(name), err)
		}
	}
	return nil
}

func unify(symbols []symbol) error {
	best := slices.MaxFunc(symbols, func(a, b symbol) int { return a.rank() - b.rank() })
	if best.kind == LinkageTypeImport {
		return nil // imports of one built-in may have different types
	}
	chosen := best.reader.ids[best.id]
	for _, s := range symbols {
		switch e := s.reader.ids[s.id]; {
		case s != best && s.kind == LinkageTypeExport:
			return errors.New("is defined twice")
		case e.class != chosen.class:
			return errors.New("is both a function and a variable")
		case e.class == classFunction:
			s.reader.functions[e.slot] = best.reader.functions[chosen.slot]
		default:
			s.reader.values[e.slot] = best.reader.values[chosen.slot]
		}
	}
	return nil
}
