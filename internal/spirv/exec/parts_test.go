package exec_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/launch"
)

func TestCoresChangeNothing(t *testing.T) {
	const items = 1500
	type result struct {
		launch.Outcome
		words, copies []uint32
		undefined     []bool
	}
	stir := func(cores int, distance uint32) (r result) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		d := build(t, fixture(t, "program"))
		words, copies := d.buffer(4*items, make([]byte, 4*items)), d.buffer(12*items, make([]byte, 12*items))
		r.Outcome = d.run("stir", d.linear(items, 10, pointer(words), pointer(copies), pointer(d.buffer(4*items, nil)), value(encode(t, distance))))
		r.words, r.copies = decode[uint32](t, words), decode[uint32](t, copies)
		for i := range uint64(items) {
			word, _ := copies.Sub(12*i, 4)
			_, origin := word.Uninitialized()
			r.undefined = append(r.undefined, origin != nil)
		}
		for i := range r.Footprint {
			r.Footprint[i].Block = nil
		}
		return r
	}
	// No race; one within the first part; and one that only the last part has with the first.
	for _, distance := range []uint32{0, 1, items - 1} {
		want := stir(1, distance)
		assert.Equal(t, distance == 0, len(want.Findings) == 0)
		assert.Equal(t, want, stir(3, distance))
	}
}
