package abi

import (
	"unsafe"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/ur"
)

type integer interface {
	~uint8 | ~int32 | ~uint32 | ~int | ~uint64 | ~uintptr
}

func same[T any](x *codec, c, g *T) {
	if x.toGo() {
		*g = *c
	} else {
		*c = *g
	}
}

func number[C, G integer](x *codec, c *C, g *G) {
	if x.toGo() {
		*g = G(*c)
	} else {
		*c = C(*g)
	}
}

func boolean[C integer](x *codec, c *C, g *bool) {
	switch {
	case x.toGo():
		*g = *c != 0
	case *g:
		*c = 1
	default:
		*c = 0
	}
}

func handle[H handles.Typed](x *codec, c *word, g *H) {
	if x.toGo() {
		*g = H(x.handleToGo(*c, (*g).Kind(), false))
	} else {
		*c = x.handleToC(handles.Handle(*g), (*g).Kind())
	}
}

// newHandle converts a handle that comes with a reference.
func newHandle[H handles.Typed](x *codec, c *word, g *H) {
	if x.toGo() {
		*g = H(x.handleToGo(*c, (*g).Kind(), true))
	} else {
		handle(x, c, g)
	}
}

func address(x *codec, c *word, g *ur.Ptr) {
	switch {
	case !x.toGo():
		if *c = word(g.Addr()); x.driver != nil {
			x.driver.Keep(*g)
		}
	case *c == 0 || x.driver != nil || memory.IsDeviceAddress(uint64(*c)):
		*g = ur.PtrAt(uint64(*c))
	default:
		*g = ur.PtrFromC(uint64(*c))
	}
}

func text(x *codec, c *ptr[byte], g *string) {
	switch {
	case x.toGo():
		*g = goString(*c)
	case x.server != nil:
		*c = ptr[byte](x.server.strings.Intern(*g))
	default:
		*c = lend(x, append([]byte(*g), 0))
	}
}

func goString(c ptr[byte]) string {
	if c == 0 {
		return ""
	}
	start, length := unsafe.Pointer(c.at()), 0
	for *(*byte)(unsafe.Add(start, length)) != 0 {
		length++
	}
	return string(c.slice(length))
}

// pointer converts a pointer to one value.
func pointer[C, G any](x *codec, c *ptr[C], g **G, convert converter[C, G]) {
	switch {
	case x.toGo() && *c != 0:
		*g = new(G)
	case !x.toGo() && *g != nil:
		*c = lend(x, make([]C, 1))
	default:
		return
	}
	convert(x, c.at(), *g)
}

// indirect converts a value that only C holds behind a pointer.
func indirect[C, G any](x *codec, c *ptr[C], g *G, convert converter[C, G]) {
	if !x.toGo() {
		*c = lend(x, make([]C, 1))
	}
	if *c != 0 {
		convert(x, c.at(), g)
	}
}
