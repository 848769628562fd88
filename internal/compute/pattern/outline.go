package pattern

import (
	"math"
	"math/bits"
)

// outline is the bytes of all of a pattern's known lanes.
type outline struct {
	// runs are in ascending order, and do not adjoin.
	runs []Span
	// These are the least and the greatest length of a run, and the least distance between the
	// starts of two.
	shortest, longest, period int64

	// masks has the same bytes, with a bit for each grain.
	masks []mask
	grain grain
}

// mask has a bit for each of 64 grains, from the one at an offset on.
type mask struct {
	offset int64
	bits   uint64
}

func (p *Pattern) outlined() *outline {
	if p.outline != nil {
		return p.outline
	}
	o := &outline{shortest: math.MaxInt64, period: math.MaxInt64}
	for _, lane := range p.sorted() {
		word := Span{p.offsets[lane], p.offsets[lane] + p.size}
		if last := len(o.runs) - 1; last >= 0 && word.Start <= o.runs[last].End {
			o.runs[last].End = word.End
		} else {
			o.runs = append(o.runs, word)
		}
	}
	for i, run := range o.runs {
		o.shortest, o.longest = min(o.shortest, run.End-run.Start), max(o.longest, run.End-run.Start)
		if i > 0 {
			o.period = min(o.period, run.Start-o.runs[i-1].Start)
		}
	}
	p.outline = o
	return o
}

// masksFor returns the bytes in grains that are no larger than the pattern's words.
func (o *outline) masksFor(g grain) []mask {
	if o.masks != nil && o.grain == g {
		return o.masks
	}
	o.masks, o.grain = o.masks[:0], g
	for _, run := range o.runs {
		for at := run.Start; at < run.End; at += g.bytes() {
			o.masks = appendMask(o.masks, mask{at, 1}, g)
		}
	}
	return o.masks
}

// masks returns the bytes of an access with a lasting pattern, in grains that are no larger than its
// words. It may keep them in a buffer.
func (a *Access) masks(g grain, buffer *[]mask) []mask {
	if a.isWhole() {
		return a.outlined().masksFor(g)
	}
	masks, unit := (*buffer)[:0], a.size == g.bytes()
	word := uint64(1)<<(a.size>>g) - 1
	for i, active := range a.Lanes.words {
		for active != 0 {
			first := bits.TrailingZeros64(active)
			lane, taken := i*64+first, uint64(1)
			// Where each lane has one bit and its neighbour the next, the lanes are their own mask.
			switch {
			case unit && a.linear && a.step == a.size:
				taken = active >> first
			case unit && a.chunks[lane/chunkLanes] == adjacent:
				taken = active >> first & (0xFF >> (lane % chunkLanes))
			}
			masks, active = appendMask(masks, mask{a.offsets[lane], taken * word}, g), active&^(taken<<first)
		}
	}
	*buffer = masks
	return masks
}

func appendMask(masks []mask, m mask, g grain) []mask {
	if n := len(masks); n > 0 {
		last := &masks[n-1]
		if shift := uint64(m.offset-last.offset) >> (g % 8); shift <= uint64(bits.LeadingZeros64(m.bits)) {
			last.bits |= m.bits << (shift % 64)
			return masks
		}
	}
	return append(masks, m)
}
