package pattern

import "math"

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
			if n := len(o.masks); n == 0 || (at-o.masks[n-1].offset)>>g >= 64 {
				o.masks = append(o.masks, mask{offset: at})
			}
			last := &o.masks[len(o.masks)-1]
			last.bits |= 1 << ((at - last.offset) >> g)
		}
	}
	return o.masks
}
