package check_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

const (
	vectorLanes = 40
	vectorBytes = 4096 + 256 // the end of one tile and a short one
)

// sweep is one access by many lanes.
type sweep struct {
	writes bool
	size   uint64
	lanes  []int
	index  []uint64
	values []uint64
}

func drawSweep(t *rapid.T, serial int, start, size uint64) sweep {
	s := sweep{writes: rapid.Bool().Draw(t, "writes"), size: rapid.SampledFrom([]uint64{1, 2, 4, 8, 4, 4}).Draw(t, "size")}
	first := start + rapid.Uint64Range(0, size).Draw(t, "first")&^rapid.SampledFrom([]uint64{7, 7, 7, 63, 0}).Draw(t, "alignment")
	step := s.size * rapid.SampledFrom([]uint64{1, 1, 0, 2, 3, 1<<64 - 1}).Draw(t, "step")
	idle, odd := rapid.IntRange(0, 3*vectorLanes).Draw(t, "idle"), rapid.IntRange(0, 3*vectorLanes).Draw(t, "odd")
	for lane := range vectorLanes {
		s.index, s.values = append(s.index, first+uint64(lane)*step), append(s.values, uint64(serial*vectorLanes+lane)*0x0101010101010101)
		if lane == odd {
			s.index[lane] += 8
		}
		if lane != idle {
			s.lanes = append(s.lanes, lane)
		}
	}
	return s
}

// run returns what each lane read, with the top bit flipped if it was uninitialised.
func (s sweep) run(r *rig, shortCut bool) []uint64 {
	v := check.Vector{Word: check.Word{Size: s.size, Align: s.size}, Object: r.object, Lanes: s.lanes, Addresses: pattern.Addresses{Index: s.index, Base: r.object.Base, Scale: 1}}
	got := make([]uint64, vectorLanes)
	for ; len(v.Lanes) > 0; v.Lanes = v.Lanes[1:] {
		if shortCut && s.writes {
			r.Scatter(&v, s.values)
		} else if shortCut {
			r.Gather(&v, got)
		}
		if len(v.Lanes) == 0 {
			break
		}
		lane := v.Lanes[0]
		a, data := v.Access(lane, r.object, v.Base+s.index[lane]), make([]byte, 8)
		if s.writes {
			r.Write(a, binary.LittleEndian.AppendUint64(nil, s.values[lane])[:s.size], nil)
			continue
		}
		undefined := r.Read(a, data[:s.size], make([]*memory.Origin, s.size))
		got[lane] = binary.LittleEndian.Uint64(data)
		if undefined {
			got[lane] ^= 1 << 63
		}
	}
	return got
}

func TestShortCutsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rigs := [2]*rig{newRig(t, 2, vectorLanes, vectorBytes), newRig(t, 2, vectorLanes, vectorBytes)}
		memoryKind := rapid.SampledFrom([]string{"global", "read-only", "local", "private"}).Draw(t, "memory")
		start, size := uint64(vectorBytes-512), uint64(512)
		for _, r := range rigs {
			variables := map[string]check.Variable{
				"local":   r.Declare(check.Local, vectorBytes, memory.Label("local")),
				"private": r.Declare(check.Private, 200, memory.Label("private")),
			}
			r.Group.Start(&r.Checker, 0, vectorLanes)
			if v, ok := variables[memoryKind]; ok {
				r.object = r.Variable(v)
			}
			switch memoryKind {
			case "read-only":
				r.WritesOnlyTo(nil)
			case "private":
				start, size = 0, 64
			}
		}
		for serial := 0; serial < 12 && len(rigs[0].out.Findings) == 0; serial++ {
			s, barrier := drawSweep(t, serial, start, size), rapid.IntRange(0, 3).Draw(t, "barrier") > 0
			s.writes = s.writes && memoryKind != "read-only"
			require.Equal(t, s.run(rigs[0], false), s.run(rigs[1], true))
			require.Len(t, rigs[1].out.Findings, len(rigs[0].out.Findings))
			for i, f := range rigs[0].out.Findings {
				require.Equal(t, f.Message, rigs[1].out.Findings[i].Message)
			}
			for _, r := range rigs {
				if barrier {
					r.Barrier(check.GlobalFence|check.LocalFence, check.ScopeWorkGroup)
				}
			}
		}
		for _, r := range rigs {
			r.Finish()
			for i := range r.out.Footprint {
				r.out.Footprint[i].Block = nil
			}
		}
		require.Equal(t, rigs[0].out.Footprint, rigs[1].out.Footprint)
	})
}
