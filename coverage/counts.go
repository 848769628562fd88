package coverage

// Counts is an amount of work, summed over work-items.
type Counts struct {
	// Instructions are those of the SPIR-V module, so an optimised build has fewer.
	Instructions uint64 `json:",omitzero"`
	// These are the bytes that loads, stores and copies have moved in each address space. A
	// generic pointer counts for the memory that it points into.
	Global, Constant, Local, Private Traffic `json:",omitzero"`
	// Image counts reads and writes of images, and not bytes.
	Image Traffic `json:",omitzero"`
	// Atomics are in any address space, and add nothing to its bytes.
	Atomics uint64 `json:",omitzero"`
	// Barriers counts each work-item's arrival at a barrier.
	Barriers uint64 `json:",omitzero"`
	// DivergentBranches counts the times that a branch has split a sub-group.
	DivergentBranches uint64 `json:",omitzero"`
}

// Traffic is how much has been read from some memory, and how much written to it.
type Traffic struct{ Read, Written uint64 }

// Plus returns the sum of two amounts.
func (c Counts) Plus(other Counts) Counts {
	addends := other.fields()
	for i, field := range c.fields() {
		*field += *addends[i]
	}
	return c
}

// Times returns the work of doing c so many times.
func (c Counts) Times(n uint64) Counts {
	for _, field := range c.fields() {
		*field *= n
	}
	return c
}

// fieldNames are the headings of [Counts.fields].
var fieldNames = [...]string{
	"instructions", "global-read", "global-written", "constant-read", "constant-written", "local-read", "local-written",
	"private-read", "private-written", "image-reads", "image-writes", "atomics", "barriers", "divergent-branches",
}

func (c *Counts) fields() [len(fieldNames)]*uint64 {
	return [...]*uint64{
		&c.Instructions, &c.Global.Read, &c.Global.Written, &c.Constant.Read, &c.Constant.Written, &c.Local.Read, &c.Local.Written,
		&c.Private.Read, &c.Private.Written, &c.Image.Read, &c.Image.Written, &c.Atomics, &c.Barriers, &c.DivergentBranches,
	}
}
