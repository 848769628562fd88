package capture

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Result is what a launch did.
type Result struct {
	// Failed is as in [launch.Outcome].
	Failed bool `json:"failed,omitzero"`
	// Printed is a digest of the kernel's output.
	Printed string   `json:"printed"`
	Effects []effect `json:"effects,omitempty"`
	// Findings are the kernel's own.
	Findings []finding.Finding `json:"findings,omitempty"`
	// Outside are those that the device made by setting the bytes that the kernel touched against the
	// rest of the program: its other commands, mappings, contexts and flags.
	Outside []finding.Finding `json:"outside,omitempty"`
}

// effect is what a launch did to one block.
type effect struct {
	Block int `json:"block"`
	// Touched is a digest of which bytes it accessed, and how.
	Touched string `json:"touched"`
	// Wrote is a digest of the bytes that it wrote, or empty if there are none.
	Wrote string `json:"wrote,omitzero"`
}

// digest is a short hash, as it guards only against accidents.
type digest struct{ hash.Hash }

func newDigest() digest { return digest{sha256.New()} }

func (d digest) String() string { return hex.EncodeToString(d.Sum(nil)[:12]) }

func (d digest) add(data []byte) { _, _ = d.Write(data) } // A hash cannot fail.

func (d digest) addSet(set memory.Set) {
	var words []byte
	for r := range set.Ranges() {
		words = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(words[:0], r.Start), r.End)
		d.add(words)
	}
	d.add([]byte{0})
}

// addBytes adds some of a block's bytes, and which of them are uninitialised. The values of those mean
// nothing, and are left out.
func (d digest) addBytes(b *memory.Block, set memory.Set) {
	var values, unset []byte
	for r := range set.Ranges() {
		for r.Start < r.End {
			page, at := b.Page(r.Start, false), r.Start%memory.PageSize
			n := min(r.End-r.Start, memory.PageSize-at)
			r.Start += n
			if page.Marks == nil || memory.Initialized(page.Marks[at:at+n]) {
				d.add(page.Data[at : at+n])
				continue
			}
			values, unset = append(values[:0], page.Data[at:at+n]...), append(unset[:0], page.Marks[at:at+n]...)
			for i, mark := range unset {
				if mark != 0 {
					values[i], unset[i] = 0, 1
				}
			}
			d.add(values)
			d.add(unset)
		}
	}
}

// measure sets all but the findings. The blocks are those of the file, with their numbers.
func (r *Result) measure(out *launch.Outcome, printed digest, blocks map[*memory.Block]int) {
	r.Failed, r.Printed = out.Failed, printed.String()
	for _, f := range out.Footprint {
		if blocks[f.Block] == 0 || f.Block.Freed() {
			continue
		}
		touched := newDigest()
		for _, set := range [...]memory.Set{f.Read, f.Written, f.Atomic, f.AtomicWritten} {
			touched.addSet(set)
		}
		e := effect{Block: blocks[f.Block], Touched: touched.String()}
		if written := f.Written.Union(f.AtomicWritten); !written.IsEmpty() {
			wrote := newDigest()
			wrote.addSet(written)
			wrote.addBytes(f.Block, written)
			e.Wrote = wrote.String()
		}
		r.Effects = append(r.Effects, e)
	}
	slices.SortFunc(r.Effects, func(a, b effect) int { return cmp.Compare(a.Block, b.Block) })
}
