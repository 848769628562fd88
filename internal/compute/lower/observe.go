package lower

import "github.com/urmock/urmock/internal/compute/ir"

// observe emits the observers that come ahead of the present instruction.
func (l *lowerer) observe() {
	for _, note := range l.Instrumenter.Before(l.Place) {
		l.grow(1)
		if note.Mirror == nil {
			l.Emit(ir.Call, 0, note.Pause)
			continue
		}
		if l.mirrors == nil {
			l.mirrors = map[*ir.Storage]*ir.Value{}
		}
		if l.mirrors[note.Mirror] == nil {
			l.mirrors[note.Mirror] = l.variable(note.Mirror)
		}
		mirror := l.mirrors[note.Mirror]
		switch v := note.Value; {
		case v == nil:
		case v.Block != nil && len(l.frame.values[v.Index].parts) != v.Type.Scalars && !l.frame.routine.keeps(v):
			note.Tag = 0 // Optimisers may leave a binding ahead of its value.
		default:
			l.store(one(l.Displace(mirror, 8)), v.Type, l.parts(v), ir.Access{})
		}
		l.Emit(ir.Store, 0, &ir.Access{Size: 8}, mirror, l.Const(64, note.Tag))
	}
}
