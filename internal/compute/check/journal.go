package check

import (
	"math/bits"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// An atomic whose result is not used, such as one that counts into a histogram, cannot change what
// its kernel does. So a trial only notes it in a journal, and the journals are applied in the order
// of the work-groups when the trials are committed. Even a sum of floats then has the bits that a
// sequential run gives it.

// Update is a relaxed atomic of [ScopeDevice] whose result is not used.
type Update struct {
	Size uint64
	// Apply returns the word's new value.
	Apply func(old, operand uint64) uint64
	// Merge, unless nil, returns one operand that does what two do.
	Merge func(first, second uint64) uint64
	// SystemWide is as in [Atomic].
	SystemWide bool
}

const (
	journalSlots = 1 << 12
	// maxJournal limits a journal to 48 MiB. A longer one spoils its trial.
	maxJournal = 1 << 21
)

// journal is one trial's updates of one block, which all have the same size.
type journal struct {
	size    uint64
	entries []journalEntry
	bytes   pattern.Set
	// latest holds, by the low bits of its number, the index of the last entry for a word, plus 1.
	latest [journalSlots]int32
}

type journalEntry struct {
	*Update
	offset, operand uint64
}

// InTrial reports whether the group runs speculatively.
func (g *Group) InTrial() bool { return g.checker.trial != nil && g.checker.rehearsal == nil }

// Spoil ends a trial that has met something which only a sequential run can do.
func (g *Group) Spoil() { g.checker.spoil() }

// Postpone adds an update for each lane of a vector to a trial's journal, or spoils the trial.
func (g *Group) Postpone(v *Vector, op *Update, operands []uint64) {
	o := v.Object
	if o == nil || o.Space != Global || o.store == nil || !o.store.direct || o.Constant || o.noAtomics != "" ||
		op.SystemWide && o.store.block.Kind() == memory.Host {
		g.Spoil()
		return
	}
	s := o.store
	if s.journal == nil {
		s.journal = &journal{size: op.Size}
	}
	j, shift := s.journal, bits.TrailingZeros64(op.Size)
	for _, lane := range v.Lanes {
		address := v.At(lane)
		offset := o.offsetOf(0, address)
		if !o.hasWord(&v.Word, address, offset) {
			g.Spoil()
			return
		}
		latest := &j.latest[offset>>(shift%8)%journalSlots]
		if *latest > 0 && op.Merge != nil {
			if last := &j.entries[*latest-1]; last.offset == offset && last.Update == op {
				last.operand = op.Merge(last.operand, operands[lane])
				continue
			}
		}
		if len(j.entries) == maxJournal || op.Size != j.size || s.isMarked(offset, op.Size) {
			g.Spoil()
			return
		}
		j.bytes.AddWord(offset, op.Size)
		j.entries = append(j.entries, journalEntry{op, offset, operands[lane]})
		*latest = int32(len(j.entries))
	}
}

// apply makes the updates in a block.
func (j *journal) apply(block *memory.Block) {
	var data []byte
	var start uint64
	for _, u := range j.entries {
		if u.offset-start >= uint64(len(data)) {
			start = u.offset &^ (memory.PageSize - 1)
			data = block.Page(start, true).Data
		}
		at := u.offset - start
		pattern.PutWord(data, at, j.size, u.Apply(pattern.Word(data, at, j.size), u.operand))
	}
}
