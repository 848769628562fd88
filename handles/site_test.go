package handles_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
)

type address uint64

func (a address) Frames() []finding.Frame {
	return []finding.Frame{{Module: "/usr/bin/solver", Address: uint64(a)}}
}

func (a address) Returns() []uintptr { return []uintptr{uintptr(a)} }

func TestForeignStacksStayWholeInALongLoop(t *testing.T) {
	table, calls := handles.NewTable(), address(0)
	friend.Of(table).CaptureWith(func() handles.Site { calls++; return handles.ForeignSite(calls) })
	for range 0x2000 {
		friend.Of(table).Caller(1)
	}
	assert.Equal(t, "solver+0x2001", friend.Of(table).Caller(1).Frames()[0].String())
}

// siteOfCall is what a mock's method does to learn where it was called.
func siteOfCall(table *handles.Table) handles.Site {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	return friend.Of(table).Caller(pc[0])
}

func TestOnlyABusyLineLosesItsCallers(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	whole := map[string]int{}
	count := func(line string, site handles.Site) {
		assert.Contains(t, site.Frames()[0].File, "site_test.go")
		if len(site.Frames()) > 1 {
			whole[line]++
		}
	}
	func() {
		for range 5000 {
			count("first", siteOfCall(table))
		}
		for range 1000 {
			count("second", siteOfCall(table))
			count("third", siteOfCall(table))
		}
	}()
	assert.Equal(t, map[string]int{"first": 4096 + 256, "second": 256, "third": 256}, whole)
}

func TestAStackHasItsInnermost64Frames(t *testing.T) {
	t.Parallel()
	var recurse func(depth int) handles.Site
	recurse = func(depth int) handles.Site {
		if depth == 1 {
			return handles.Stack()
		}
		return recurse(depth - 1)
	}
	assert.Equal(t, "handles_test."+t.Name(), recurse(63).Frames()[63].Function)
	assert.Len(t, recurse(64).Frames(), 64)
}
