package replay

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"

	"github.com/urmock/urmock/internal/call/calljson"
)

// digest is a hash of data that was sent, independent of the addresses in it. Stored
// recordings depend on how it is made, which docs/traces.md states.
type digest struct {
	// data covers the numbers and where the pointers are, and pointers, which is empty
	// if there are none, covers where they point.
	data, pointers string
	// dangles is set if a pointer points to freed memory.
	dangles bool
}

func digestOf(encoder *calljson.Encoder, data []byte) *digest {
	var d digest
	mask := bytes.Repeat([]byte{0xff}, calljson.WordSize)
	numbers, places, done := sha256.New(), sha256.New(), 0
	for at, place := range encoder.Pointers(data) {
		numbers.Write(data[done:at])
		numbers.Write(mask)
		places.Write(append(place, '\n'))
		done, d.dangles = at+len(mask), d.dangles || string(place) == calljson.Freed
	}
	numbers.Write(data[done:])
	d.data = short(numbers.Sum(nil))
	if done > 0 {
		d.pointers = short(places.Sum(nil))
	}
	return &d
}

func short(sum []byte) string { return hex.EncodeToString(sum[:8]) }
