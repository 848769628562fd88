package memory

// Register makes a host block of the caller's bytes that [Space.Find] leads to, until
// [Space.Unregister] is called. If some of them are in a block already, it returns that one and
// false.
func (s *Space) Register(data []byte, owner Owner) (*Block, bool) {
	b := Wrap(data, owner)
	b.addressRange = Range{b.address, b.address + b.size}
	s.mu.Lock()
	defer s.mu.Unlock()
	var first *Block
	for other := range s.index.near(b.addressRange) {
		if other.addressRange.Overlaps(b.addressRange) && (first == nil || other.address < first.address) {
			first = other
		}
	}
	if first != nil {
		return first, false
	}
	s.index.add(b)
	return b, true
}

// Unregister undoes [Space.Register]. The bytes are still the caller's, so the block's views stay
// valid.
func (s *Space) Unregister(b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.index.remove(b)
}
