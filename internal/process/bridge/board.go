package bridge

import (
	"os"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
)

// Board is the mirror of each entry point, in memory that a test shares with all the
// processes of its program. Counts on it survive their crash.
type Board struct {
	// Path is where a process opens it.
	Path   string
	file   *os.File
	memory []byte
}

const mirrorSize = int(unsafe.Sizeof(callbacks.Mirror{}))

func boardSize() int { return (int(slices.Max(ur.AllFunctions())) + 1) * mirrorSize }

// Mirror returns that of an entry point. It is valid until the board is closed.
func (b *Board) Mirror(f ur.Function) *callbacks.Mirror {
	return (*callbacks.Mirror)(unsafe.Pointer(&b.memory[int(f)*mirrorSize]))
}

// bypass reports whether the test has no hooks for a call, nor for those that it implies. If so,
// it counts them all.
func (b *Board) bypass(call ur.Params) bool {
	implied := successor.Functions(call.Function(), successor.Args(call))
	for f := range implied {
		if b.Mirror(f).Wanted() {
			return false
		}
	}
	if !b.Mirror(call.Function()).Bypass() {
		return false
	}
	for f := range implied {
		b.Mirror(f).Imply()
	}
	return true
}
