package hostwatch

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
)

// Means is a way of catching the host in the act.
type Means interface {
	// Thread names the calling thread of the host.
	Thread() int
	// Set sets a trap on as much of an area as it can, and returns the function that lifts it.
	// It calls caught, on another goroutine and while the host waits, for an access that the trap
	// stops. It may also report the access in a way of its own.
	Set(area Area, caught func(Access)) (lift func())
	// Margin is how many bytes at each end of an area the guard should compare, because a trap
	// may miss a write there.
	Margin() int
}

// Area is memory that the host must not write.
type Area struct {
	Bytes []byte
	// Room holds the addresses of Bytes, and any around them that no correct program uses.
	Room memory.Range
	// NoReads is set if the host must not read it either.
	NoReads bool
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
