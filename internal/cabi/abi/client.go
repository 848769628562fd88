package abi

import (
	"runtime"
	"unsafe"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// Driver is the C side of a call that Go makes.
type Driver interface {
	cabi.Driver
	// Invoke calls an entry point. [Arguments] says how C wants the frame passed.
	Invoke(f ur.Function, frame []uintptr) ur.Result
	// Export returns a C function and user data that stand for a callback.
	Export(Callback) (fn, data uintptr)
}

// Call makes a call on a driver and stores its results in p.
func Call(driver Driver, p ur.Params) error {
	if query, ok := asksForBinaries(p); ok {
		return gatherBinaries(driver, query)
	}
	listed, err := call(driver, p, 0)
	if listed > 0 {
		_, err = call(driver, p, listed)
	}
	return err
}

// call makes one C call. An enumeration gets room for that many handles, and
// returns how many there are.
func call(driver Driver, p ur.Params, room int) (listed int, err error) {
	f := p.Function()
	x, words := &cabi.Codec{Peer: driver, Calling: true, Listed: room}, make([]word, signatures[f].words)
	c := frameAt(f, unsafe.Pointer(cabi.Lend(x, words).At()))
	c.convert(x, p)
	if x.Err != nil {
		return 0, x.Err
	}
	if result := driver.Invoke(f, words); result != ur.Success {
		err = result
	}
	x.Returning = true
	if hasOutputs(f, err) {
		c.convert(x, p)
	}
	runtime.KeepAlive(x)
	return x.Listed, err
}

// signature is the form of a frame.
type signature struct {
	words int
	// rects has a bit set for each word that belongs to a rectangle.
	rects uint32
}

// Arguments returns the integers that put a frame where the C function expects it.
// They may point into the frame, so that must be on the heap and be kept alive.
//
// System V on x86-64 passes a rectangle on the stack, although registers are left
// for the integers after it. The other 64-bit conventions pass its address.
func Arguments(f ur.Function, words []uintptr) []uintptr {
	const registers, rectWords = 6, 3
	s := signatures[f]
	if s.rects == 0 {
		return words
	}
	var first, rest []word
	for i := 0; i < len(words); {
		arg, isRect := words[i:i+1], s.rects>>i&1 != 0
		if isRect {
			arg = words[i : i+rectWords]
		}
		i += len(arg)
		if isRect && (runtime.GOARCH != "amd64" || runtime.GOOS == "windows") {
			arg = []word{word(unsafe.Pointer(&arg[0]))}
		}
		if len(arg) == 1 && len(first) < registers {
			first = append(first, arg...)
		} else {
			rest = append(rest, arg...)
		}
	}
	return append(first, rest...)
}
