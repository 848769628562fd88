package ir

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
)

// deferReads handles loads that a compiler has speculatively hoisted out of a condition. Such
// a load must not count as a read by work-items that never use the value, or it would be in
// false races.
//
// Compilers hoist a load only where the address is known to be valid: at a constant offset in
// a variable. Such a load is marked [Access.MaybeUnused], and a Touch stands in for it
// wherever a value computed from it has an effect.
func (f *Func) deferReads() {
	var candidates []*Value
	for v := range f.Values {
		if v.Op != Load || v.Access().Volatile {
			continue
		}
		if variable, _ := Displaced(v.Args[0]); variable.Op == Const || variable.Op == Variable && variable.Storage().shared() {
			candidates = append(candidates, v)
		}
	}
	if len(candidates) == 0 {
		return
	}
	users := f.users()
	for _, load := range candidates[:min(len(candidates), maxDeferred)] {
		if d := (deferral{Func: f, load: load, flags: map[*Value]*Value{}}); d.trace(users) && d.unsynchronized() {
			d.apply()
		}
	}
}

// These limit the analysis. Beyond them, a load counts as a read at its own position.
const (
	maxDeferred = 256
	maxTraced   = 64
)

// deferral is the state for tracing one load's value to its effects.
type deferral struct {
	*Func
	load    *Value
	carried []*Value          // the values computed from it, in order of discovery
	flags   map[*Value]*Value // for each, a bool that says whether it used the load at run time
	effects []effect
}

// effect is a use of a value by an instruction or, if that is nil, by a branch.
type effect struct {
	value, user *Value
	block       *Block
}

// trace finds where the value goes, and reports whether it may go unused.
func (d *deferral) trace(users [][]*Value) bool {
	d.carried = []*Value{d.load}
	certain := map[*Value]bool{d.load: true}
	for i := 0; i < len(d.carried) && i < maxTraced; i++ {
		v := d.carried[i]
		for _, user := range users[v.ID] {
			switch {
			case user.Op >= Load:
				d.effects = append(d.effects, effect{v, user, user.Block})
			case !slices.Contains(d.carried, user):
				d.carried = append(d.carried, user)
				certain[user] = certain[v] && user.Op != Phi && (!user.Is(alu.Select) || user.Args[0] == v)
			}
		}
	}
	for _, b := range d.Blocks {
		if b.Cond != nil && slices.Contains(d.carried, b.Cond) {
			d.effects = append(d.effects, effect{b.Cond, nil, b})
		}
	}
	return len(d.carried) <= maxTraced && len(d.effects) > 0 &&
		!slices.ContainsFunc(d.effects, func(e effect) bool { return certain[e.value] && e.block == d.load.Block })
}

// unsynchronized reports whether no synchronisation can come between the load and any of its
// effects, so that the read can be moved to the effects.
func (d *deferral) unsynchronized() bool {
	seen := map[*Block]bool{}
	var quiet func(b *Block, end int) bool
	quiet = func(b *Block, end int) bool {
		for _, v := range slices.Backward(b.Code[:end]) {
			if v == d.load {
				return true
			}
			if v.Gate() != Active || v.Op == Collective || v.Op == Atomic || v.Op == Fence {
				return false
			}
		}
		return !slices.ContainsFunc(b.Preds, func(pred *Block) bool {
			known := seen[pred]
			seen[pred] = true
			return !known && !quiet(pred, len(pred.Code))
		})
	}
	return !slices.ContainsFunc(d.effects, func(e effect) bool { return !quiet(e.block, e.position()) })
}

func (e effect) position() int {
	if e.user == nil {
		return len(e.block.Code)
	}
	return slices.Index(e.block.Code, e.user)
}

func (d *deferral) apply() {
	access := *d.load.Access()
	d.load.Access().MaybeUnused = true
	for _, e := range d.effects {
		flag := d.flag(e.value)
		d.insert(e.block, e.position(), func(b *Builder) *Value {
			variable, offset := Displaced(d.load.Args[0])
			return b.Emit(Touch, 0, &access, b.Displace(variable, offset), flag)
		})
	}
}

func (d *deferral) flag(v *Value) *Value {
	switch {
	case d.flags[v] != nil:
	case v == d.load || !slices.Contains(d.carried, v):
		return d.Const(1, alu.Bool(v == d.load))
	case v.Op == Phi:
		phi := d.NewPhi(v.Block, 1)
		d.flags[v] = phi
		for _, arg := range v.Args {
			phi.Args = append(phi.Args, d.flag(arg))
		}
	default:
		flags := make([]*Value, len(v.Args))
		for i, arg := range v.Args {
			flags[i] = d.flag(arg)
		}
		d.flags[v] = d.insert(v.Block, slices.Index(v.Block.Code, v), func(b *Builder) *Value {
			if v.Is(alu.Select) {
				return b.Binary(alu.Or, flags[0], b.Select(v.Args[0], flags[1], flags[2]))
			}
			for _, flag := range flags[1:] {
				flags[0] = b.Binary(alu.Or, flags[0], flag)
			}
			return flags[0]
		})
	}
	return d.flags[v]
}

func (d *deferral) insert(b *Block, at int, build func(*Builder) *Value) *Value {
	rest := slices.Clone(b.Code[at:])
	b.Code = b.Code[:at]
	v := build(&Builder{d.Func, b, d.load.Place})
	b.Code = append(b.Code, rest...)
	return v
}
