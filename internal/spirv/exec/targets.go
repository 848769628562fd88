package exec

import (
	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/spirv/ir"
)

// targets is the global memory that some of a kernel's accesses go to. Knowing it
// before a launch spares the checker the accesses that cannot race.
type targets struct {
	roots, images []register
	local         bool // some go to local memory
	unknown       bool // some are known only as the kernel runs
}

func (g *generator) noteTargets(v *ir.Value) {
	switch v.Op {
	case ir.Load, ir.Touch:
		g.noteTarget(v.Args[0], &g.plain.roots, &g.plain)
	case ir.Store:
		g.noteTarget(v.Args[0], &g.plain.roots, &g.plain)
		g.noteTarget(v.Args[0], &g.written.roots, &g.written)
	case ir.Atomic:
		if semantics := v.Args[semanticsArg]; !g.atomicsOrder && (semantics.Op != ir.Const || semantics.Imm&ir.Confined != 0) {
			g.plain.unknown = true // its order depends on who else has been there
		}
		g.noteTarget(v.Args[0], &g.written.roots, &g.written)
	case ir.Copy:
		g.noteTarget(v.Args[3], &g.plain.roots, &g.plain)
		g.noteTarget(v.Args[4], &g.plain.roots, &g.plain)
		g.noteTarget(v.Args[3], &g.written.roots, &g.written)
	case ir.Call:
		switch detail := v.Detail.(type) {
		case ir.Print, ir.Assertion: // which read strings
			g.plain.unknown = true
		case ir.ImageOp:
			g.noteTarget(v.Args[0], &g.plain.images, &g.plain)
			if detail == ir.ImageWrite || detail == ir.ImageWriteWord {
				g.noteTarget(v.Args[0], &g.written.images, &g.written)
			}
		}
	}
}

func (g *generator) noteTarget(target *ir.Value, list *[]register, t *targets) {
	switch {
	case !target.Invariant() || target.Varying:
		t.unknown = true
	case target.Op != ir.Variable:
		*list = append(*list, g.register(target))
	case target.Storage().Space == check.Local:
		t.local = true
	}
}

func (m *machine) declareTargets() {
	written, known := m.objectsOf(&m.written)
	if !known {
		return
	}
	m.r.checker.WritesOnlyTo(written)
	if !m.Traits.Acquires {
		return
	}
	if plain, known := m.objectsOf(&m.plain); known {
		m.r.checker.OnlyAtomicsBut(plain, m.plain.local)
	}
}

func (m *machine) objectsOf(t *targets) (objects []*check.Object, known bool) {
	if t.unknown {
		return nil, false
	}
	objects = make([]*check.Object, len(t.roots), len(t.roots)+len(t.images))
	for i, root := range t.roots {
		if objects[i] = m.r.checker.Find(m.file[root.at]); !objects[i].Holds(m.file[root.at], 0) {
			return nil, false
		}
	}
	for _, image := range t.images {
		if _, o := m.imageOf(m.file[image.at]); o != nil {
			objects = append(objects, o)
		}
	}
	return objects, true
}
