package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
)

// Restorer makes a space whose blocks have the addresses that they had in another, so that the
// pointers among their bytes stay valid. A host block's address is then only a number: its bytes
// lie elsewhere. The zero value is ready to use.
type Restorer struct {
	space Space
	hosts []*Block
}

// Add makes a block, with fresh contents. A host block has none until [Restorer.Finish].
func (r *Restorer) Add(l Layout, owner Owner) (*Block, error) {
	if l.Size > MaxSize {
		return nil, fmt.Errorf("the block is over the limit of %d bytes", uint64(MaxSize))
	}
	b := &Block{kind: l.Kind, address: l.Address, size: l.Size, owner: owner}
	b.freed.Store(l.Freed)
	if l.Kind == Host {
		return b, r.addHost(b, l)
	}
	return b, r.addDevice(b)
}

func (r *Restorer) addDevice(b *Block) error {
	s, start := &r.space, b.address-slotSize/2
	b.addressRange = Range{start, start + slotsFor(b.size)*slotSize}
	if !IsDeviceAddress(start) || start%slotSize != 0 || b.addressRange.End > deviceEnd {
		return fmt.Errorf("no device block can start at %#x", b.address)
	}
	for address := start; address < b.addressRange.End; address += slotSize {
		if s.devices.find(address) != nil {
			return errors.New("the block overlaps an earlier one")
		}
	}
	s.devices.add(b)
	s.slots = max(s.slots, (b.addressRange.End-deviceStart)/slotSize)
	return nil
}

func (r *Restorer) addHost(b *Block, l Layout) error {
	units := (min(b.size, maxPoisoned) + scanSize - 1) / scanSize
	switch {
	case b.address > deviceStart-b.size:
		return fmt.Errorf("no host block can start at %#x", b.address)
	case l.Near != Range{} && (l.Near.Start > b.address || l.Near.End < b.address+max(b.size, 1) || l.Near.End > deviceStart):
		return errors.New("the addresses near the block do not hold it")
	case len(l.Written) > 0 && (uint64(len(l.Written)) != (units+7)/8 || b.address%wordSize != 0):
		return errors.New("the list of written bytes does not fit the block")
	case len(l.Written) > 0:
		b.unwritten = unwritten{[]*Origin{{Owner: b.owner, Global: true}}, make([]atomic.Bool, units)}
		for unit := range units {
			b.unwritten.written[unit].Store(l.Written[unit/8]>>(unit%8)&1 != 0)
		}
	}
	b.wrapped, b.addressRange = l.Wrapped, l.Near
	r.hosts = append(r.hosts, b)
	return nil
}

// Finish returns the space. Device addresses below deviceLimit count as handed out, and the pages of
// the addresses inHost as the only others that the host can read.
func (r *Restorer) Finish(deviceLimit uint64, inHost []uint64) (*Space, error) {
	s := &r.space
	s.slots = max(s.slots, (min(max(deviceLimit, deviceStart), deviceEnd)-deviceStart)/slotSize)
	s.hostPages = map[uint64]bool{}
	for _, address := range inHost {
		s.hostPages[address/HostPage] = true
	}
	slices.SortStableFunc(r.hosts, func(a, b *Block) int { return cmp.Compare(a.address, b.address) })
	var taken uint64
	for _, b := range r.hosts {
		if b.addressRange == (Range{}) {
			continue
		}
		if b.addressRange.Start < taken {
			return nil, fmt.Errorf("the host block at %#x overlaps another", b.address)
		}
		s.index.add(b)
		taken = b.addressRange.End
	}
	return s, giveBytes(slices.DeleteFunc(r.hosts, (*Block).Freed))
}

// giveBytes gives memory to host blocks, which are in order. Those that overlap share it, as two
// buffers over one array of the program's do, and each keeps its alignment.
func giveBytes(blocks []*Block) error {
	for len(blocks) > 0 {
		start, end, n := blocks[0].address, blocks[0].address+blocks[0].size, 1
		for ; n < len(blocks) && blocks[n].address < end; n++ {
			end = max(end, blocks[n].address+blocks[n].size)
		}
		if !HostHasRoom(end - start) {
			return fmt.Errorf("the system has no room for %d bytes of host memory", end-start)
		}
		shared := make([]byte, end-start+lineSize)
		shared = shared[(start-addressOf(shared))%lineSize:]
		for _, b := range blocks[:n] {
			b.host = shared[b.address-start:][:b.size]
		}
		blocks = blocks[n:]
	}
	return nil
}

// Put gives a block pages such as [Block.Contents] yields. It keeps their memory.
func (b *Block) Put(p Pages) error {
	switch {
	case b.kind == Reserved || b.Freed():
		return errors.New("the block holds no bytes")
	case p.Offset%PageSize != 0 || p.Offset >= b.size || p.Count == 0 || p.Count > 1 && p.Count > (b.size-p.Offset)/PageSize:
		return errors.New("the pages are not those of the block")
	case uint64(len(p.Data)) != b.pageLen(p.Offset):
		return fmt.Errorf("the page has %d bytes, not %d", len(p.Data), b.pageLen(p.Offset))
	case p.Marks != nil && (b.kind == Host || len(p.Marks) != len(p.Data) || int(slices.Max(p.Marks)) > len(p.Origins) || len(p.Origins) > 255):
		return errors.New("the marks of uninitialised bytes do not fit the page")
	case b.kind == Host:
		repeat(b.host[p.Offset:][:p.Count*uint64(len(p.Data))], p.Data, 0)
		return nil
	}
	page := &Page{Data: p.Data, Marks: p.Marks, origins: p.Origins, shared: true}
	if p.Count == 1 {
		b.ownCopy(p.Offset, page)
		return nil
	}
	for i := range p.Count {
		*b.slot(p.Offset + i*PageSize) = page
	}
	return nil
}
