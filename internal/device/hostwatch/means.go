package hostwatch

import (
	"time"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
)

// Means is a way of catching the host in the act.
type Means interface {
	// Thread names the calling thread of the host.
	Thread() int
	// Set sets a trap on as much of an area as it can, and returns the function that lifts it.
	// It calls caught, on another goroutine and while the host waits, for an access that the trap
	// stops. It may also report the access in a way of its own. The cost is an estimate of the time
	// that setting and lifting take.
	Set(area Area, caught func(Access)) (lift func(), cost time.Duration)
	// Margin is how many bytes at each end of an area the guard should compare, because a trap
	// may miss a write there.
	Margin() int
	// NoteGap is told of each gap as it first occurs, since the process may not live to ask.
	NoteGap(Gap)
	// Allocation returns a function that reports whether the program has since freed the block of
	// its heap that starts at an address. It returns nil if it knows of no such block.
	Allocation(address uint64, peek Peek) (isFreed func() bool)
}

// Peek reads an aligned word of the program's memory, unless that is unreadable or has a trap.
type Peek func(address uint64) (word uint64, ok bool)

// Area is memory that the host must not write.
type Area struct {
	Bytes []byte
	// Room holds the addresses of Bytes, and any around them that no correct program uses.
	Room memory.Range
	// NoReads is set if the host must not read it either.
	NoReads bool
	// EndsOnly is set if the trap need not cover more than the first and the last word.
	EndsOnly bool
	// Foreign is set if the memory is the program's own, and so may have any protection.
	Foreign bool
	// Thread is the one that is most likely to touch it.
	Thread int
}

// Access is a load or a store that a trap has stopped.
type Access struct {
	Address uint64
	// Writes is set if it is known to be a store.
	Writes bool
	// Doubtful is set if, as a load, it may only have overshot the bytes that it was for.
	Doubtful bool
	Site     handles.Site
}
