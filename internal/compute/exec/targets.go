package exec

import (
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
)

// targets describes the global memory that some of a kernel's accesses go to. Knowing it
// before a launch lets the checker skip race detection for accesses that cannot race.
type targets struct {
	roots, images []register
	local         bool // some of the accesses go to local memory
	unknown       bool // some targets are known only at run time
}

func (g *generator) noteTargets(v *ir.Value) {
	switch v.Op {
	case ir.Load, ir.Touch:
		g.notePointer(v.Args[0], &g.read, &g.nonAtomic)
	case ir.Store:
		g.notePointer(v.Args[0], &g.written, &g.nonAtomic)
	case ir.Atomic:
		if semantics := v.Args[semanticsArg]; semantics.Op != ir.Const || ir.ScopeOf(semantics.Imm) != check.ScopeDevice {
			g.nonAtomic.unknown = true // What it races with depends on the shadow cells of earlier atomics.
		}
		g.notePointer(v.Args[0], &g.read, &g.written)
	case ir.Copy:
		g.notePointer(v.Args[3], &g.written, &g.nonAtomic)
		g.notePointer(v.Args[4], &g.read, &g.nonAtomic)
	case ir.Call:
		switch detail := v.Detail.(type) {
		case ir.Print, ir.Assertion: // these read strings at any address
			g.read.unknown, g.nonAtomic.unknown = true, true
		case ir.Image:
			use := &g.read
			if detail.Op.Writes() {
				use = &g.written
			}
			g.noteTarget(v.Args[0], &use.images, use)
			g.noteTarget(v.Args[0], &g.nonAtomic.images, &g.nonAtomic)
		}
	}
}

func (g *generator) notePointer(root *ir.Value, uses ...*targets) {
	for _, t := range uses {
		g.noteTarget(root, &t.roots, t)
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
	if read, known := m.objectsOf(&m.read); known {
		m.r.checker.ReadsOnlyFrom(read)
	}
	written, known := m.objectsOf(&m.written)
	if !known {
		return
	}
	m.r.checker.WritesOnlyTo(written)
	if !m.Traits.Acquires {
		return
	}
	if nonAtomic, known := m.objectsOf(&m.nonAtomic); known {
		m.r.checker.AtomicOnlyExcept(nonAtomic, m.nonAtomic.local)
	}
}

func (m *machine) objectsOf(t *targets) (objects []*check.Object, known bool) {
	if t.unknown {
		return nil, false
	}
	objects = make([]*check.Object, len(t.roots), len(t.roots)+len(t.images))
	for i, root := range t.roots {
		objects[i] = m.r.checker.Find(m.file[root.at])
		if !objects[i].Holds(m.file[root.at], 0) {
			return nil, false
		}
	}
	for _, image := range t.images {
		if o := m.r.imageOf(m.file[image.at]).object; o != nil {
			objects = append(objects, o)
		}
	}
	return objects, true
}
