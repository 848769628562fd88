package check_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

type source struct{}

func (source) Name() string                       { return "k" }
func (source) Stack(check.Site) []finding.Frame   { return nil }
func (source) Resolve(site check.Site) check.Site { return site }

// rig is a launch over one zeroed block.
type rig struct {
	check.Checker
	check.Group
	launch *launch.Launch
	out    launch.Outcome
	object *check.Object
}

func newRig(t require.TestingT, groups, lanes, size uint64) *rig {
	return newOrderedRig(t, groups, lanes, size, false)
}

func newOrderedRig(t require.TestingT, groups, lanes, size uint64, acquires bool) *rig {
	l := &launch.Launch{
		Dims: 1, GlobalSize: [3]uint64{groups * lanes, 1, 1}, LocalSize: [3]uint64{lanes, 1, 1}, SubGroupSize: 2, Space: new(memory.Space),
	}
	block, err := l.Space.Device(size, memory.Label("block"))
	require.NoError(t, err)
	require.NoError(t, block.View().Fill([]byte{0}))
	r := &rig{launch: l}
	r.Checker.Start(l, &r.out, source{}, check.Traits{Barriers: true, Acquires: acquires})
	r.object = r.Bind(block.View(), nil)
	return r
}

type access struct {
	kind               check.Kind
	group, epoch, lane int
	offset, size       uint64
}

// route is a way through the checker.
type route int

const (
	longWay route = iota
	asWord
	asVector
)

// do makes an access, by a short cut if that works. Each write differs in every
// byte from those before.
func (r *rig) do(a access, serial int, by route) {
	value := uint64(serial+1) * 0x0101010101010101
	data := binary.LittleEndian.AppendUint64(nil, value)[:a.size]
	var index, row [256]uint64
	index[a.lane], row[a.lane] = a.offset, value
	v := check.Vector{Object: r.object, Lanes: []int{a.lane}, Addresses: pattern.Addresses{Index: index[:], Base: r.object.Base, Scale: 1}, Word: check.Word{Size: a.size}}
	switch at := (check.Access{Lane: a.lane, Object: r.object, Address: r.object.Base + a.offset}); a.kind {
	case check.Read:
		var done bool
		switch by {
		case asVector:
			r.Gather(&v, row[:])
			done = len(v.Lanes) == 0
		case asWord:
			_, done = r.Load(&v.Word, a.lane, r.object, at.Address)
		}
		if !done {
			r.Read(at, data, make([]*memory.Origin, a.size))
		}
	case check.Write:
		if by == asVector {
			r.Scatter(&v, row[:])
		}
		if done := len(v.Lanes) == 0 || by == asWord && r.Store(&v.Word, a.lane, r.object, at.Address, value); !done {
			r.Write(at, data, nil)
		}
	case check.AtomicRead:
		r.Atomic(at, &check.Atomic{Size: a.size})
	default:
		if by == asVector {
			r.Modify(&v, &check.Atomic{Size: v.Size}, row[:], index[:], func(_, x, _ uint64) uint64 { return x }, 0)
		}
		if len(v.Lanes) > 0 {
			r.Atomic(at, &check.Atomic{Size: a.size, Update: func(int, uint64) (uint64, bool) { return value, true }})
		}
	}
}

func (a access) races(b access) bool {
	writes := func(k check.Kind) bool { return k == check.Write || k == check.AtomicWrite }
	return a.offset < b.offset+b.size && b.offset < a.offset+a.size &&
		(writes(a.kind) || writes(b.kind)) && (a.kind <= check.Write || b.kind <= check.Write) &&
		(a.group != b.group || a.epoch == b.epoch && a.lane != b.lane)
}

func covered(accesses []access, kinds ...check.Kind) memory.Set {
	var ranges []memory.Range
	for at := range uint64(16) {
		if !slices.ContainsFunc(accesses, func(a access) bool { return at-a.offset < a.size && slices.Contains(kinds, a.kind) }) {
			continue
		}
		if last := len(ranges) - 1; last >= 0 && ranges[last].End == at {
			ranges[last].End++
		} else {
			ranges = append(ranges, memory.Range{Start: at, End: at + 1})
		}
	}
	return memory.SetOf(ranges...)
}

func TestFirstRaceAndFootprintAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(t, 3, 3, 16)
		r.Group.Start(&r.Checker, 0, 3)
		sizes := rapid.SampledFrom([][]uint64{{4}, {1, 2, 4, 8}}).Draw(t, "sizes")
		var made []access
		for next := (access{}); len(made) < 40 && len(r.out.Findings) == 0; {
			switch roll := rapid.IntRange(0, 20).Draw(t, "roll"); {
			case roll == 20 && next.group < 2:
				next.group++
				r.Group.Start(&r.Checker, uint64(next.group), 3)
			case roll > 14:
				next.epoch++
				r.Barrier(check.GlobalFence, check.ScopeWorkGroup)
			}
			next.kind, next.lane = check.Kind(rapid.IntRange(0, 3).Draw(t, "kind")), rapid.IntRange(0, 2).Draw(t, "lane")
			next.size = rapid.SampledFrom(sizes).Draw(t, "size")
			next.offset = rapid.Uint64Range(0, 15).Draw(t, "offset") &^ (next.size - 1)
			racy := slices.ContainsFunc(made, next.races)
			if racy && rapid.IntRange(0, 3).Draw(t, "avoid") < 3 {
				continue
			}
			r.do(next, len(made), route(rapid.IntRange(0, 2).Draw(t, "route")))
			made = append(made, next)
			require.Equal(t, racy, len(r.out.Findings) > 0, "%+v", made)
		}
		r.Finish()
		f := r.out.Footprint[0]
		assert.Equal(t, covered(made, check.Read), f.Read)
		assert.Equal(t, covered(made, check.Write), f.Written)
		assert.Equal(t, covered(made, check.AtomicRead, check.AtomicWrite), f.Atomic)
		assert.Equal(t, covered(made, check.AtomicWrite), f.AtomicWritten)
	})
}

func TestAccessesLongAgoAreRemembered(t *testing.T) {
	const groups, lanes, skipped = 512, 256, 700
	r := newRig(t, groups, lanes, 4*groups*lanes)
	for group := range groups {
		r.Group.Start(&r.Checker, uint64(group), lanes)
		for lane := range lanes {
			if item := uint64(group*lanes + lane); item != skipped {
				r.do(access{kind: check.Write, lane: lane, offset: 4 * item, size: 4}, 0, asVector)
			}
		}
	}
	r.do(access{kind: check.Read, offset: 4 * skipped, size: 4}, 0, asVector)
	require.Empty(t, r.out.Findings)
	r.do(access{kind: check.Read, offset: 4*300 + 1, size: 1}, 0, asVector)
	r.Finish()
	require.Len(t, r.out.Findings, 1)
	assert.Equal(t, "unordered write by work-item (300) of group (1)", r.out.Findings[0].Notes[1].Text)
	assert.Equal(t, memory.SetOf(memory.Range{Start: 0, End: 4 * skipped}, memory.Range{Start: 4*skipped + 4, End: 4 * groups * lanes}), r.out.Footprint[0].Written)
}

func TestAccessesToStructsLongAgoAreRemembered(t *testing.T) {
	const groups, lanes, stride, skipped = 64, 256, 12, 700
	members := []access{{offset: 0, size: 1}, {offset: 2, size: 2}, {offset: 4, size: 4}, {offset: 8, size: 1}}
	r := newRig(t, groups, lanes, stride*groups*lanes)
	var written []memory.Range
	for item := range uint64(groups * lanes) {
		if item%lanes == 0 {
			r.Group.Start(&r.Checker, item/lanes, lanes)
		}
		if item == skipped {
			continue
		}
		at := stride * item
		for _, member := range members {
			r.do(access{kind: check.Write, lane: int(item % lanes), offset: at + member.offset, size: member.size}, 0, asVector)
		}
		written = append(written, memory.Range{Start: at, End: at + 1}, memory.Range{Start: at + 2, End: at + 9})
	}
	r.do(access{kind: check.Read, offset: stride * skipped, size: 4}, 0, asVector)
	r.do(access{kind: check.Read, offset: stride*1500 + 1, size: 1}, 0, asVector)
	require.Empty(t, r.out.Findings)
	r.do(access{kind: check.Read, offset: stride*300 + 3, size: 1}, 0, asVector)
	r.Finish()
	require.Len(t, r.out.Findings, 1)
	assert.Equal(t, "unordered write by work-item (300) of group (1)", r.out.Findings[0].Notes[1].Text)
	assert.Equal(t, memory.SetOf(written...), r.out.Footprint[0].Written)
}

func TestShortCutStopsAtARaceWithAWriteOfTheSameValue(t *testing.T) {
	r := newRig(t, 1, 2, 4)
	r.Group.Start(&r.Checker, 0, 2)
	r.do(access{kind: check.Write, lane: 1, size: 4}, 0, asVector)
	v := check.Vector{Object: r.object, Lanes: []int{0, 1}, Addresses: pattern.Addresses{Index: []uint64{0, 0}, Base: r.object.Base}, Word: check.Word{Size: 4}}
	r.Scatter(&v, []uint64{0x01010101, 7})
	assert.Equal(t, []int{1}, v.Lanes)
}

func TestMappedMemoryIsCheckedAsWhatLiesBehindIt(t *testing.T) {
	r := newRig(t, 1, 2, 8)
	var space memory.Space
	physical := memory.Scratch(4, memory.Label("physical"))
	reserved, err := space.Reserve(12, memory.Label("range"))
	require.NoError(t, err)
	require.NoError(t, reserved.Map(memory.Mapping{Target: physical.View(), Access: memory.ReadWrite}))
	require.NoError(t, reserved.Map(memory.Mapping{Offset: 4, Target: physical.View(), Access: memory.ReadOnly}))
	r.object = r.Bind(reserved.View(), nil)
	r.Group.Start(&r.Checker, 0, 2)

	r.do(access{kind: check.Write, size: 4}, 0, asVector)
	r.do(access{kind: check.Read, lane: 1, offset: 4, size: 4}, 1, asVector)
	r.do(access{kind: check.Write, offset: 4, size: 4}, 2, asVector)
	r.do(access{kind: check.Read, offset: 8, size: 4}, 3, asVector)
	r.Finish()
	var messages []string
	for _, f := range r.out.Findings {
		messages = append(messages, f.Message)
	}
	assert.Equal(t, []string{
		"kernel k: read at offset 4 of range races with another work-item's write",
		"kernel k: write of 4 bytes at offset 4 of range: the memory is mapped read-only",
		"kernel k: read of 4 bytes at offset 8 of range: no memory is mapped there",
	}, messages)
	assert.Same(t, physical, r.out.Footprint[0].Block)
}

func TestStrayAddressesMakeNoGarbage(t *testing.T) {
	r := newRig(t, 1, 1, 8)
	require.False(t, r.Checker.Find(16).Exists())
	assert.Zero(t, testing.AllocsPerRun(100, func() { r.Checker.Find(16) }))
}
