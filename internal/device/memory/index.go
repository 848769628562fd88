package memory

import (
	"iter"
	"math/bits"
	"slices"
)

// index finds the block whose address range holds an address, in constant time. A range of
// about 2^n bytes is filed in the one or two aligned buckets of 2^n bytes that it touches, and
// n is called its order.
type index struct {
	buckets map[bucket][]*Block
	orders  uint64 // bit n is set once a bucket of 2^n bytes has been used
}

// bucket packs an order, in the low bits, and a bucket's number, because a map is fastest with
// a key of one word.
type bucket uint64

func bucketAt(address uint64, order int) bucket { return bucket(address>>order<<6) | bucket(order) }

func orderOf(r Range) int { return bits.Len64(r.End - r.Start - 1) }

func bucketsOf(r Range) []bucket {
	return slices.Compact([]bucket{bucketAt(r.Start, orderOf(r)), bucketAt(r.End-1, orderOf(r))})
}

func (x *index) add(b *Block) {
	if x.buckets == nil {
		x.buckets = map[bucket][]*Block{}
	}
	for _, key := range bucketsOf(b.addressRange) {
		x.buckets[key] = append(x.buckets[key], b)
	}
	x.orders |= 1 << orderOf(b.addressRange)
}

func (x *index) remove(b *Block) {
	for _, key := range bucketsOf(b.addressRange) {
		if blocks := x.buckets[key]; len(blocks) > 1 {
			x.buckets[key] = slices.DeleteFunc(blocks, func(other *Block) bool { return other == b })
		} else {
			delete(x.buckets, key)
		}
	}
}

// all yields each block once, in no fixed order.
func (x *index) all(yield func(*Block) bool) {
	for key, blocks := range x.buckets {
		for _, b := range blocks {
			if bucketsOf(b.addressRange)[0] == key && !yield(b) {
				return
			}
		}
	}
}

func (x *index) find(address uint64) *Block {
	for orders := x.orders; orders != 0; orders &= orders - 1 {
		for _, b := range x.buckets[bucketAt(address, bits.TrailingZeros64(orders))] {
			if b.addressRange.Start <= address && address < b.addressRange.End {
				return b
			}
		}
	}
	return nil
}

// near yields the blocks that overlap a range, among others and perhaps twice. It looks in the
// buckets that the range touches, unless those are more than all that are in use.
func (x *index) near(r Range) iter.Seq[*Block] {
	if (r.End-r.Start)>>bits.TrailingZeros64(x.orders) > uint64(len(x.buckets)) {
		return x.all
	}
	return func(yield func(*Block) bool) {
		for orders := x.orders; orders != 0; orders &= orders - 1 {
			order := bits.TrailingZeros64(orders)
			for address := r.Start >> order << order; address < r.End; address += 1 << order {
				for _, b := range x.buckets[bucketAt(address, order)] {
					if !yield(b) {
						return
					}
				}
			}
		}
	}
}
