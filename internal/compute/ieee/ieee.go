// Package ieee gives kernels IEEE 754's default arithmetic, whatever the program has set.
//
// A C program may tell the processor to flush denormals or to round differently, as Intel's
// compiler does by default. Go expects no such thing, and its threads inherit the modes of whichever
// thread made them.
package ieee

import "runtime"

// Modes are a thread's settings for floating-point arithmetic.
type Modes uint32

// Default rounds to nearest, keeps denormals and masks all exceptions.
const Default Modes = 0x1F80

// Enter keeps the goroutine on its thread, and gives that some modes until [Leave] is called with
// the result.
func Enter(modes Modes) (previous Modes) {
	runtime.LockOSThread()
	return swap(modes)
}

// Leave undoes [Enter].
func Leave(previous Modes) {
	swap(previous)
	runtime.UnlockOSThread()
}
