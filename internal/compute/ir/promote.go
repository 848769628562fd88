package ir

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/memory"
)

// candidate is a private variable that may be promoted to SSA values. It is cut into slices
// that are only ever accessed whole, and each becomes one value.
type candidate struct {
	escapes bool
	cuts    []uint64 // the offsets at which slices start or end
	covered map[uint64]bool
	first   int // the number of its first slice
	origin  *memory.Origin
	// observed is set if a debugger gets its address. It then stays behind as a mirror.
	observed bool
	storage  *Storage
}

// slice is a part of a promoted variable.
type slice struct {
	bits   uint8
	origin *memory.Origin
}

type sliceIn struct {
	slice int
	block *Block
}

// promoter builds SSA form on demand, by the algorithm of Braun et al.
type promoter struct {
	*Func
	variables      map[*Value]*candidate
	slices         []slice
	atEnd, atStart map[sliceIn]*Value
	incomplete     []sliceIn // phis that lack their arguments
	undefined      []*Value  // Undef values to put at the start of the entry block
	searched       int       // blocks searched so far for the values of slices
}

// These limit the work of promotion, since each slice may need a search of every block and a
// phi in each.
const (
	maxMerged   = 1 << 21
	maxSearched = 16 * maxMerged
)

var errTooManyPhis = fmt.Errorf("the private scalars times the branches that they live across are over the limit of %d", maxMerged)

// promoted marks a phi that stands for a variable which the compiler left in memory.
type promoted struct{}

// promote turns the private variables that are accessed only at constant offsets
// within their bounds into values, and reports whether there were any.
func (f *Func) promote() (bool, error) {
	p := promoter{Func: f, variables: map[*Value]*candidate{}, atEnd: map[sliceIn]*Value{}, atStart: map[sliceIn]*Value{}}
	if !p.choose() {
		return false, nil
	}
	for _, b := range f.Blocks {
		p.rewrite(b)
	}
	for len(p.incomplete) > 0 {
		if p.searched > maxSearched || len(p.atStart) > maxMerged {
			return false, errTooManyPhis
		}
		key := p.incomplete[0]
		phi := p.atStart[key]
		p.incomplete = p.incomplete[1:]
		for _, pred := range key.block.Preds {
			phi.Args = append(phi.Args, p.read(key.slice, pred))
		}
	}
	f.Blocks[0].Code = append(p.undefined, f.Blocks[0].Code...)
	return true, nil
}

func (p *promoter) choose() bool {
	var order []*candidate
	for v := range p.Values {
		for i, arg := range v.Args {
			variable, offset := Displaced(arg)
			if variable.Op != Variable || variable.Storage().Space != check.Private || variable.Storage().Mirror {
				continue
			}
			c := p.variables[variable]
			if c == nil {
				c = &candidate{covered: map[uint64]bool{}, origin: &memory.Origin{Owner: variable.Storage().Owner}, storage: variable.Storage()}
				p.variables[variable], order = c, append(order, c)
			}
			c.note(v, i, offset, variable.Storage())
		}
	}
	found := false
	for _, c := range order {
		if c.escapes {
			continue
		}
		c.storage.Mirror = c.observed
		slices.Sort(c.cuts)
		c.cuts, c.first, found = slices.Compact(c.cuts), len(p.slices), true
		for i := 1; i < len(c.cuts); i++ {
			s := slice{origin: c.origin}
			if c.covered[c.cuts[i-1]] {
				s.bits = uint8(8 * (c.cuts[i] - c.cuts[i-1]))
			}
			p.slices = append(p.slices, s)
		}
	}
	return found
}

// note records one use of the variable: argument i of v points at an offset in it.
func (c *candidate) note(v *Value, i int, offset uint64, s *Storage) {
	if pointer, _ := Displaced(v); pointer != v || v.Op == Forget {
		return
	}
	if v.Observes() {
		c.observed = true
		return
	}
	a := v.Access()
	if i != 0 || v.Op != Load && v.Op != Store || offset > s.Size || a.Size > s.Size-offset || offset%max(a.Align, 1) != 0 || s.OutOfScopeAt(v.Place) {
		c.escapes = true
		return
	}
	c.cuts = append(c.cuts, offset, offset+a.Size)
	for at := range a.Size {
		c.covered[offset+at] = true
	}
}

func (p *promoter) rewrite(b *Block) {
	code, build := b.Code, Builder{Func: p.Func, Block: b}
	b.Code = make([]*Value, 0, len(code))
	for _, v := range code {
		var c *candidate
		var offset uint64
		if v.Op == Load || v.Op == Store || v.Op == Forget {
			var variable *Value
			variable, offset = Displaced(v.Args[0])
			c = p.variables[variable]
		}
		if c != nil && c.storage.Mirror && v.Op != Load {
			build.add(v)
		}
		switch {
		case c == nil || c.escapes:
			build.add(v)
		case v.Op == Forget:
			p.forget(&build, c)
		default:
			p.access(&build, v, c, offset)
		}
	}
}

func (p *promoter) forget(build *Builder, c *candidate) {
	for i := c.first; i < c.first+len(c.cuts)-1; i++ {
		if p.slices[i].bits != 0 {
			p.atEnd[sliceIn{i, build.Block}] = build.Undef(p.slices[i].bits, c.origin)
		}
	}
}

func (p *promoter) access(build *Builder, v *Value, c *candidate, offset uint64) {
	var loaded *Value
	i, _ := slices.BinarySearch(c.cuts, offset)
	for ; c.cuts[i] < offset+v.Access().Size; i++ {
		key := sliceIn{c.first + i, build.Block}
		if v.Op == Store {
			p.atEnd[key] = build.Extract(v.Args[1].current(), uint8(8*(c.cuts[i]-offset)), p.slices[key.slice].bits)
			continue
		}
		part := p.atEnd[key]
		if part == nil {
			part = p.entering(key)
		}
		if loaded != nil {
			part = build.Concat(loaded, part)
		}
		loaded = part
	}
	v.replacement = loaded
}

// read returns a slice's value at the end of a block.
func (p *promoter) read(slice int, b *Block) *Value {
	for ; ; p.searched++ {
		key := sliceIn{slice, b}
		if v := p.atEnd[key]; v != nil {
			return v
		}
		if len(b.Preds) != 1 || p.atStart[key] != nil {
			return p.entering(key)
		}
		b = b.Preds[0]
	}
}

// entering returns a slice's value at the start of a block.
func (p *promoter) entering(key sliceIn) *Value {
	v := p.atStart[key]
	if v != nil {
		return v
	}
	if s := p.slices[key.slice]; len(key.block.Preds) == 0 {
		v = p.NewValue(Undef, s.bits)
		v.Detail, v.Block, p.undefined = s.origin, key.block, append(p.undefined, v)
	} else {
		v, p.incomplete = p.NewPhi(key.block, s.bits), append(p.incomplete, key)
		v.Detail = promoted{}
	}
	p.atStart[key] = v
	return v
}
