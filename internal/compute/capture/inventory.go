package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// inventory is the memory that a recorder has sent, with the number of each thing.
type inventory struct {
	space                  *memory.Space
	deviceRange, hostRange memory.Range
	whyNoAtomics           func(*memory.Block) string
	isNameless             func(*memory.Block) bool
	findImage              launch.Images

	owners  map[memory.Owner]int
	origins map[*memory.Origin]int
	blocks  map[*memory.Block]int
	images  map[uint64]*launch.BindlessImage
	// handles has the words that look like handles of bindless images, and are yet to be looked up.
	handles []uint64
	// pointedAt has the blocks that are yet to be sent, in the order of their finding, and met all
	// that it has ever had. Met is nil once the kernel runs, which ends the search.
	pointedAt []*memory.Block
	met       map[*memory.Block]bool
	// hostBytes has what was sent of each host block.
	hostBytes map[*memory.Block][]byte
}

func newInventory(l *launch.Launch, setting launch.Setting) inventory {
	in := inventory{
		space: l.Space, whyNoAtomics: l.WhyNoAtomics, isNameless: setting.IsNameless, findImage: l.Images,
		owners: map[memory.Owner]int{}, origins: map[*memory.Origin]int{}, blocks: map[*memory.Block]int{},
		met: map[*memory.Block]bool{}, hostBytes: map[*memory.Block][]byte{}, images: map[uint64]*launch.BindlessImage{},
	}
	in.deviceRange, in.hostRange = l.Space.Bounds()
	return in
}

// notePointers takes each aligned word of some bytes for a pointer, as a conservative collector does.
func (in *inventory) notePointers(data []byte) {
	for ; in.met != nil && len(data) >= 8; data = data[8:] {
		in.notePointer(binary.LittleEndian.Uint64(data))
	}
}

func (in *inventory) notePointer(at uint64) {
	if in.findImage != nil && launch.IsImageHandle(at) {
		in.handles = append(in.handles, at)
	}
	if (at < in.deviceRange.Start || at >= in.deviceRange.End) && (at < in.hostRange.Start || at >= in.hostRange.End) {
		return
	}
	if b := in.space.Find(at); b != nil && b.Owner() != nil && !in.met[b] {
		in.met[b], in.pointedAt = true, append(in.pointedAt, b)
	}
}

// followPointers sends all blocks that pointers and image handles lead to. The kernel may not use them all, but one that
// is stopped early would have gone on to, and a debugger shows them.
func (r *recorder) followPointers() {
	for len(r.pointedAt)+len(r.handles) > 0 && !r.failed {
		blocks, handles := r.pointedAt, r.handles
		r.pointedAt, r.handles = nil, nil
		for _, b := range blocks {
			r.block(b)
		}
		for _, handle := range handles {
			r.image(handle)
		}
	}
	r.pointedAt, r.met = nil, nil
}

// owner sends an owner unless that has been done, and returns its number. So do origin and block.
func (r *recorder) owner(o memory.Owner) int {
	if r.owners[o] == 0 {
		described := &owner{Title: o.Name(), Remarks: o.Notes()}
		if undefined, ok := o.(*check.UndefinedResult); ok {
			described = &owner{Title: o.Name(), Cause: undefined.Cause, Stack: undefined.Stack}
		}
		r.owners[o] = len(r.owners) + 1
		r.emit(Record{Owner: described})
	}
	return r.owners[o]
}

func (r *recorder) origin(o *memory.Origin) int {
	if r.origins[o] == 0 {
		r.origins[o] = len(r.origins) + 1
		r.emit(Record{Origin: &origin{Owner: r.owner(o.Owner), Global: o.Global, Computed: o.Computed}})
	}
	return r.origins[o]
}

func (r *recorder) view(v memory.View) view { return view{r.block(v.Block), v.Offset, v.Size} }

func (r *recorder) block(b *memory.Block) int {
	if r.blocks[b] != 0 || r.failed {
		return r.blocks[b]
	}
	number, layout, named := len(r.blocks)+1, r.space.Layout(b), b.Owner()
	r.blocks[b] = number
	if r.isNameless(b) {
		named = memory.Label("an allocation")
	}
	described := &block{
		Owner: r.owner(named), Kind: blockKinds[layout.Kind], Address: address(layout.Address), Size: layout.Size, Freed: layout.Freed,
		Wrapped: layout.Wrapped, Near: [2]address{address(layout.Near.Start), address(layout.Near.End)}, Written: layout.Written,
	}
	if r.whyNoAtomics != nil {
		described.NoAtomics = r.whyNoAtomics(b)
	}
	r.emit(Record{Block: described})
	switch {
	case layout.Freed || r.failed:
	case layout.Kind == memory.Reserved:
		for _, m := range b.View().Mappings() {
			r.emit(Record{Mapping: &mapping{Block: number, Offset: m.Offset, Target: r.view(m.Target), Access: accesses[m.Access]}})
		}
	default:
		for _, p := range b.Parts() {
			r.emit(Record{Part: &part{r.view(p.View), r.owner(p.Owner), p.Freed}})
		}
		r.contents(b)
	}
	return number
}

func (r *recorder) contents(b *memory.Block) {
	from := b
	if b.Kind() == memory.Host {
		if err := b.View().Probe(false); err != nil {
			r.fail(fmt.Errorf("%s cannot be read: %w", b.Owner().Name(), err))
			return
		}
		r.hostBytes[b] = bytes.Clone(b.Bytes())
		from = memory.Wrap(r.hostBytes[b], b.Owner())
	}
	for run := range from.Contents() {
		if r.failed {
			return
		}
		described := &pages{Block: r.blocks[b], Offset: run.Offset, Count: run.Count, Data: r.packer.pack(run.Data), Marks: r.packer.pack(run.Marks)}
		for _, o := range run.Origins {
			described.Origins = append(described.Origins, r.origin(o))
		}
		r.emit(Record{Pages: described})
		r.notePointers(run.Data)
	}
}

// hostHasChanged reports whether bytes that the kernel read differ from those that were sent, though
// it wrote them neither through this block nor through another over the same memory.
func (in *inventory) hostHasChanged(touched launch.Footprint, all []launch.Footprint) bool {
	sent, now := in.hostBytes[touched.Block], touched.Block.Bytes()
	if sent == nil || touched.Block.Freed() {
		return false
	}
	for read := range touched.Read.Union(touched.Atomic).Ranges() {
		if bytes.Equal(sent[read.Start:read.End], now[read.Start:read.End]) {
			continue
		}
		for at := read.Start; at < read.End; {
			if sent[at] == now[at] {
				at++
				continue
			}
			own := writtenFrom(all, touched.Block.Address()+at)
			if own == 0 {
				return true
			}
			at += own
		}
	}
	return false
}

// writtenFrom returns how many bytes in a row, from an address on, a kernel is known to have written.
func writtenFrom(all []launch.Footprint, at uint64) uint64 {
	for _, touched := range all {
		offset := at - touched.Block.Address()
		if offset >= touched.Block.Size() {
			continue
		}
		for _, set := range [...]memory.Set{touched.Written, touched.AtomicWritten} {
			if run, found := set.FirstIn(memory.Range{Start: offset, End: touched.Block.Size()}); found && run.Start == offset {
				return run.End - offset
			}
		}
	}
	return 0
}
