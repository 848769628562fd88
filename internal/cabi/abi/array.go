package abi

import (
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// valueOrLocal is [cabi.View] for a kernel's updated argument. C gives the size of local
// memory with a null pointer, and Go as the length of any bytes.
func valueOrLocal(x *cabi.Codec, c *cabi.Ptr[byte], size *int, g *[]byte) {
	const maxLocalMemory = 64 << 20
	switch {
	case !x.ToGo() || *c != 0:
		cabi.View(x, c, size, g)
	case uint64(*size) > maxLocalMemory:
		x.Fail(ur.ErrOutOfResources)
	default:
		*g = make([]byte, *size)
	}
}

// binaries converts an array of byte arrays, whose lengths C keeps apart.
func binaries(x *cabi.Codec, c *cabi.Ptr[cabi.Ptr[byte]], lengths *cabi.Ptr[int], count *word, g *[][]byte) {
	sizes := make([]int, len(*g))
	cabi.View(x, lengths, count, &sizes)
	next := 0
	cabi.Array(x, c, count, g, func(x *cabi.Codec, c *cabi.Ptr[byte], g *[]byte) {
		cabi.View(x, c, &sizes[next], g)
		next++
	})
}
