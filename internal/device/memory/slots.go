package memory

// slotTable finds the block that has a slot of the device's addresses. Slots are handed out in
// order, so neighbours share a page of the table, and most changes leave the map alone.
type slotTable struct {
	pages map[uint64]*slotPage
	// These are the pages that were last added to and removed from, which spares most changes a lookup.
	filling, emptying *slotPage
}

const pageSlots = 64

type slotPage struct {
	number uint64
	blocks [pageSlots]*Block
	used   int
}

func (t *slotTable) add(b *Block) {
	for slot := b.addressRange.Start / slotSize; slot < b.addressRange.End/slotSize; slot++ {
		t.filling = t.page(slot, t.filling)
		t.filling.blocks[slot%pageSlots] = b
		t.filling.used++
	}
}

func (t *slotTable) remove(b *Block) {
	for slot := b.addressRange.Start / slotSize; slot < b.addressRange.End/slotSize; slot++ {
		t.emptying = t.page(slot, t.emptying)
		t.emptying.blocks[slot%pageSlots] = nil
		t.emptying.used--
		if t.emptying.used == 0 {
			delete(t.pages, slot/pageSlots)
		}
	}
}

// page returns the page of a slot, and makes it if there is none. It tries a likely one first.
func (t *slotTable) page(slot uint64, likely *slotPage) *slotPage {
	number := slot / pageSlots
	// An empty page has left the map.
	if likely != nil && likely.number == number && likely.used > 0 {
		return likely
	}
	if t.pages == nil {
		t.pages = map[uint64]*slotPage{}
	}
	if t.pages[number] == nil {
		t.pages[number] = &slotPage{number: number}
	}
	return t.pages[number]
}

func (t *slotTable) find(address uint64) *Block {
	if page := t.pages[address/slotSize/pageSlots]; page != nil {
		return page.blocks[address/slotSize%pageSlots]
	}
	return nil
}
