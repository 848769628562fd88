package handles_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
)

type address uint64

func (a address) Frames() []finding.Frame {
	return []finding.Frame{{Module: "/usr/bin/solver", Address: uint64(a)}}
}

func (a address) Returns() []uintptr { return []uintptr{uintptr(a)} }

func TestForeignStacksStayWholeInALongLoop(t *testing.T) {
	table, calls := handles.NewTable(), address(0)
	table.CaptureWith(func() handles.ForeignStack { calls++; return calls })
	for range 0x2000 {
		table.Here()
	}
	assert.Equal(t, "solver+0x2001", table.Caller(1).Frames()[0].String())
}
