package abi

import (
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// Form is a C function with one list of parameters. The form that an entry point of [ur.API]
// was made from has that entry point's number. Zero is no function.
type Form uint16

type signature struct {
	name string
	// sizes has a digit for each parameter: its number of bytes, or "r" for a rectangle.
	sizes string
	// function is what a call becomes. If it is zero, each call gives result.
	function ur.Function
	result   ur.Result
}

// String returns the function's name in C, which other forms may have too.
func (f Form) String() string { return signatures[f].name }

// Function returns the entry point that a call becomes, or zero if Go has none for it.
func (f Form) Function() ur.Function { return signatures[f].function }

const (
	rect      = 'r'
	rectWords = 3
	// System V on x86-64 passes a rectangle on the stack, although some of its registers may be
	// left for the integers after it. The other 64-bit conventions pass its address.
	rectsOnStack = runtime.GOARCH == "amd64" && runtime.GOOS != "windows"
	registers    = 6
)

// Words returns the size of the frame.
func (f Form) Words() int { return len(f.trait().masks) }

// trait is what every call needs to know of its form.
type trait struct {
	// masks has, for each word of the frame, the bits that the caller sets.
	masks   []word
	isQuery bool
	// isSeveral is set if it takes more than one call in Go to answer.
	isSeveral bool
}

// traits are worked out at each form's first call, since a program calls only a few.
var traits [len(signatures)]atomic.Pointer[trait]

func (f Form) trait() *trait {
	if t := traits[f].Load(); t != nil {
		return t
	}
	return f.findTrait()
}

func (f Form) findTrait() *trait {
	t := new(trait)
	for _, size := range []byte(signatures[f].sizes) {
		if size == rect {
			t.masks = append(t.masks, slices.Repeat([]word{^word(0)}, rectWords)...)
		} else {
			t.masks = append(t.masks, ^word(0)>>(64-8*(size-'0')))
		}
	}
	_, t.isQuery = f.Function().NewParams().(ur.QueryParams)
	_, t.isSeveral = frameAt(f, nil).(answerer)
	traits[f].Store(t)
	return t
}

// Arguments returns the integers that put a frame where the C function expects it.
// They may point into the frame, so that must be on the heap and be kept alive.
func (f Form) Arguments(frame []uintptr) []uintptr {
	sizes := signatures[f].sizes
	if len(sizes) == len(frame) {
		return frame
	}
	var first, rest []word
	for _, size := range []byte(sizes) {
		arg := frame[:1]
		if size == rect {
			arg = frame[:rectWords]
		}
		frame = frame[len(arg):]
		if size == rect && !rectsOnStack {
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

// Unpack is the reverse of [Form.Arguments]: it turns the integers that a C function was
// called with into the frame, where they lie. C leaves the upper bytes of a narrow one unset.
func (f Form) Unpack(words *[Words]uintptr) {
	sizes, masks := signatures[f].sizes, f.trait().masks
	if len(masks) > len(sizes) {
		unpackRects(sizes, words)
	}
	for i, mask := range masks {
		words[i] &= mask
	}
}

func unpackRects(sizes string, words *[Words]uintptr) {
	passed := *words
	frame, first, rest := words[:0], passed[:registers], passed[registers:]
	for _, size := range []byte(sizes) {
		switch {
		case size == rect && rectsOnStack:
			frame, rest = append(frame, rest[:rectWords]...), rest[rectWords:]
			continue
		case len(first) > 0:
			frame, first = append(frame, first[0]), first[1:]
		default:
			frame, rest = append(frame, rest[0]), rest[1:]
		}
		if last := len(frame) - 1; size == rect {
			frame = append(frame[:last], cabi.Slice[word](frame[last], rectWords)...)
		}
	}
}
