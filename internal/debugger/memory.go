package debugger

import (
	"fmt"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
)

// laneMemory is the [debuginfo.Memory] of a work-item in a player's present batch.
type laneMemory struct {
	of   *player
	lane int
}

func (m laneMemory) Read(address, size uint64) (debuginfo.Contents, error) {
	c, uninitialized := debuginfo.Contents{Bytes: make([]byte, size), States: make([]debuginfo.State, size)}, make([]bool, size)
	if err := m.of.batch.Group().Peek(m.lane, address, c.Bytes, uninitialized); err != nil {
		return debuginfo.Contents{}, fmt.Errorf("cannot read memory at %#x: %w", address, err)
	}
	for i, is := range uninitialized {
		if is {
			c.States[i] = debuginfo.Uninitialized
		}
	}
	return c, nil
}

func (m laneMemory) AddressOf(s *ir.Storage) uint64 { return m.of.addresses[s] }

func (m laneMemory) CallStack() *debuginfo.CallStack { return &m.of.items[m.lane].calls }
