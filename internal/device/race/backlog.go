package race

import (
	"slices"
	"unsafe"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
)

const (
	// commandBytes is roughly the memory that a finished command holds.
	commandBytes = 2 << 10
	// maxBacklog is the memory that all backlogs may hold before they are shortened.
	maxBacklog = 8 << 20
	// minBacklog is the memory below which a backlog is not worth sweeping.
	minBacklog = minSweep * commandBytes
)

// weight is the memory that an access holds in a backlog.
func (a *setAccess) weight() int { return commandBytes + a.offsets.Weight() }

func (z *zone) weight() (bytes int) {
	for i := range z.backlog {
		bytes += z.backlog[i].weight()
	}
	return bytes
}

// postpone adds an access to a zone's backlog.
func (h *History) postpone(z *zone, a setAccess) {
	z.backlog = append(z.backlog, a)
	h.charge(nil, 0)
	bounds := a.offsets.Bounds()
	h.chargeZones(a.weight() + min(len(a.pin), int(bounds.End-bounds.Start))/bytesPerUnit*commandBytes)
}

// chargeZones is [History.charge] for the zones, whose work is counted in bytes.
func (h *History) chargeZones(bytes int) {
	h.zoneDebt += bytes
	if h.zoneDebt > h.zonesSwept+minBacklog {
		h.sweepZones()
	}
}

// catchUp enters a zone's backlog in the segments. None of its accesses races with anything.
func (h *History) catchUp(z *zone) {
	if z.weight() > minBacklog {
		z.dropSettled(h.graph.Settled())
	}
	for _, a := range z.backlog {
		h.enterAll(nil, a)
	}
	z.backlog = nil
}

func (z *zone) dropSettled(settled graph.Horizon) {
	z.backlog = slices.DeleteFunc(z.backlog, func(a setAccess) bool { return settled.Covers(a.command) })
}

// sweepZones forgets what nothing can race with any more, and shortens the backlogs if they are
// still too long.
func (h *History) sweepZones() {
	settled, weight := h.graph.Settled(), 0
	var zones []*zone
	h.zones.Ascend(func(z *zone) bool {
		z.dropSettled(settled)
		zones, weight = append(zones, z), weight+z.weight()
		return true
	})
	h.zoneDebt, h.zonesSwept = 0, 0
	for _, z := range zones {
		if weight > maxBacklog {
			h.shorten(z)
		}
		if z.writers.forget(settled)+z.readers.forget(settled)+len(z.backlog) == 0 {
			h.zones.Delete(z)
		} else {
			h.zonesSwept += commandBytes + z.weight()
		}
	}
}

// shorten reduces a backlog. While the history is small, races must name the very command, so
// the accesses are entered. Once it is large, those with the same role can be merged instead.
func (h *History) shorten(z *zone) {
	for len(z.backlog) > 0 && !h.isLarge() {
		h.enterAll(nil, z.backlog[0])
		z.backlog = z.backlog[1:]
	}
	merged := h.mergePeers(z.backlog)
	stayedLong := 2*len(merged) > len(z.backlog)
	z.backlog = merged
	if stayedLong {
		h.catchUp(z)
	}
}

// mergePeers unites the accesses that are alike but for their offsets and whose commands have the
// same role. Each union takes the place and the command of its last member, which happens after
// all that the others do.
func (h *History) mergePeers(backlog []setAccess) (merged []setAccess) {
	type kind struct {
		role
		mode Mode
		base uint64
		pin  *byte
	}
	place := map[kind]int{}
	var members [][]memory.Set
	for _, a := range slices.Backward(backlog) {
		role, hasPeers := h.roleOf(a.command)
		k := kind{role, a.mode, a.base, unsafe.SliceData(a.pin)}
		i, known := place[k]
		if !known || !hasPeers {
			i, merged, members = len(merged), append(merged, a), append(members, nil)
		}
		if hasPeers {
			place[k] = i
		}
		members[i] = append(members[i], a.offsets)
	}
	for i := range merged {
		merged[i].offsets = memory.UnionOf(members[i])
	}
	slices.Reverse(merged)
	return merged
}
