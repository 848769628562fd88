package cabi

import "slices"

// Preview lets a hook see a call's outputs in the C caller's own memory before the call has
// ended. It keeps what they overwrite, since a call that fails must leave its outputs untouched.
type Preview struct {
	places [][]byte
	// saved has the former contents of the places, end to end.
	saved []byte
}

// Overwrite is called before an output is written. It does nothing on a nil Preview.
func (p *Preview) Overwrite(place []byte) {
	if p != nil {
		p.places, p.saved = append(p.places, place), append(p.saved, place...)
	}
}

// Undo puts back all that was overwritten, and leaves the Preview ready for another call.
func (p *Preview) Undo() {
	for _, place := range slices.Backward(p.places) {
		start := len(p.saved) - len(place)
		copy(place, p.saved[start:])
		p.saved = p.saved[:start]
	}
	p.places = p.places[:0]
}
