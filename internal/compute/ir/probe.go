package ir

// Probe stands for something in the module that a work-item does each time it passes a point.
// Optimisation moves probes with the control flow and never removes one that can be reached, so
// counts are those of the module, whatever becomes of its instructions. They affect no result.
type Probe struct {
	Kind  ProbeKind
	Place *Place
	// Way is the index among the targets of the branch at Place.
	Way int
	// Effect is the access as it was emitted. It may since have been removed.
	Effect *Value
}

// ProbeKind says what a [Probe] stands for.
type ProbeKind uint8

// The kinds of probe. The zero value is none.
const (
	Executes ProbeKind = iota + 1 // the instruction at Place
	GoesWay                       // the branch at Place takes Way
	Accesses                      // Effect
)

// ProbeAccesses adds a probe for each access to memory or an image, in a kernel that has not
// been optimised yet. It leaves out the values whose IDs are in except.
func (f *Func) ProbeAccesses(except map[int]bool) {
	for v := range f.Values {
		if _, isImage := v.Detail.(Image); v.Place != nil && !except[v.ID] && (v.Access() != nil || v.Op == Copy || isImage) {
			v.Block.Probes = append(v.Block.Probes, Probe{Kind: Accesses, Place: v.Place, Effect: v})
		}
	}
}
