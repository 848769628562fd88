package memory

// slotTable finds the block that has a slot of the device's addresses. Slots are handed out in
// order, so neighbours share a page of the table, and most changes leave the map alone.
type slotTable map[uint64]*slotPage

const pageSlots = 64

type slotPage struct {
	blocks [pageSlots]*Block
	used   int
}

func (t slotTable) add(b *Block) {
	for slot := b.addressRange.Start / slotSize; slot < b.addressRange.End/slotSize; slot++ {
		page := t[slot/pageSlots]
		if page == nil {
			page = new(slotPage)
			t[slot/pageSlots] = page
		}
		page.blocks[slot%pageSlots] = b
		page.used++
	}
}

func (t slotTable) remove(b *Block) {
	for slot := b.addressRange.Start / slotSize; slot < b.addressRange.End/slotSize; slot++ {
		page := t[slot/pageSlots]
		page.blocks[slot%pageSlots] = nil
		page.used--
		if page.used == 0 {
			delete(t, slot/pageSlots)
		}
	}
}

func (t slotTable) find(address uint64) *Block {
	if page := t[address/slotSize/pageSlots]; page != nil {
		return page.blocks[address/slotSize%pageSlots]
	}
	return nil
}
