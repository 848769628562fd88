package zeabi

import "github.com/urmock/urmock/internal/cabi"

// room follows the protocol for an output of varying length, and returns the part of C's
// array to fill. A count of zero, or no array, asks only what the length is.
func room[C any, N cabi.Integer](x *cabi.Codec, array cabi.Ptr[C], count cabi.Ptr[N], length int) []C {
	if !x.Returning {
		return nil
	}
	capacity := count.At()
	if *capacity == 0 || array == 0 {
		*capacity = N(length)
		return nil
	}
	*capacity = N(min(uint64(*capacity), uint64(length)))
	return cabi.Slice[C](word(array), int(*capacity))
}

// list gives C as many of the values as it has room for.
func list[C, G any](x *cabi.Codec, c *cabi.Ptr[C], count *cabi.Ptr[uint32], g *[]G, convert cabi.Converter[C, G]) {
	cs := room(x, *c, *count, len(*g))
	for i := range cs {
		convert(x, &cs[i], &(*g)[i])
	}
}

// sizedBytes gives C as many of the bytes as it has room for.
func sizedBytes(x *cabi.Codec, c *cabi.Ptr[byte], size *cabi.Ptr[int], g *[]byte) {
	copy(room(x, *c, *size, len(*g)), *g)
}

// sizedText is sizedBytes for a string, whose size includes the null that ends it.
func sizedText(x *cabi.Codec, c *cabi.Ptr[byte], size *cabi.Ptr[int], g *string) {
	if array := room(x, *c, *size, len(*g)+1); len(array) > 0 {
		characters(x, array, g)
	}
}

// characters puts a string in an array. It ends in a null even if it is cut short.
func characters(_ *cabi.Codec, c []byte, g *string) {
	length := copy(c[:len(c)-1], *g)
	clear(c[length:])
}
