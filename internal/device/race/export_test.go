package race

import (
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
)

// RecordAtOnce is [History.RecordAll] with no zones, and so no backlog.
func (h *History) RecordAtOnce(c *graph.Command, base uint64, offsets memory.Set, mode Mode) []Race {
	return h.enterAll(nil, setAccess{command: c, mode: mode, base: base, offsets: offsets})
}

// Entered returns how many segments and scattered accesses there are.
func (h *History) Entered() int { return h.segments.Len() + len(h.scattered) }
