//go:build !amd64

package pattern

var hasVectors = false //nolint:unused // Tests set it on every processor.

// Load sets the element of row for each lane to its word of data, which must hold them all.
// The processor may be told to fetch the words that lie some bytes ahead.
func (a *Access) Load(row []uint64, data []byte, _ int64) { a.plainLoad(row, data) }

// Store undoes [Access.Load]. Where lanes share a word, the last one wins.
func (a *Access) Store(data []byte, row []uint64, _ int64) { a.plainStore(data, row) }

func matchRow(a *Addresses, distances []int64, lanes *Lanes) bool {
	return plainMatch(a, distances, lanes)
}

func spreadRow(distances []int64, a *Addresses, lanes *Lanes) (low, high int64, union uint64) {
	return plainSpread(distances, a, lanes)
}

func addStride(offsets, distances []int64, s Stride) { plainAddStride(offsets, distances, s) }
