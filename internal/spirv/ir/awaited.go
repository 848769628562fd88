package ir

// findAwaited marks the atomics whose results may decide a branch, perhaps by way of
// memory. It walks back from the branches, so it takes one pass however many atomics there are.
func (p *Plan) findAwaited(f *Func) {
	stored := map[*Value][]*Value{} // by the object that they go to
	atomics := false
	for v := range f.Values {
		atomics = atomics || v.Op == Atomic
		if v.Op == Store {
			object := p.object(v.Args[0])
			stored[object] = append(stored[object], v.Args[1])
		}
	}
	if !atomics {
		return
	}
	var work []*Value
	for _, b := range f.Blocks {
		if b.Cond != nil {
			work = append(work, b.Cond)
		}
	}
	follow := func(object *Value) {
		work = append(work, stored[object]...)
		delete(stored, object)
	}
	for seen := make([]bool, f.NumValues); len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; seen[v.ID] {
			continue
		}
		seen[v.ID] = true
		switch v.Op {
		case Atomic:
			v.Access().Awaited = true
		case Load:
			object := p.object(v.Args[0])
			follow(object)
			follow(nil)
			if object == nil {
				for other := range stored {
					follow(other)
				}
			}
		default:
			work = append(work, v.Args...)
		}
	}
}

// object returns the variable or the argument that a pointer is derived from, or nil if it may be any.
func (p *Plan) object(pointer *Value) *Value {
	if root := p.root(pointer); root.Block == nil {
		return root
	}
	return nil
}
