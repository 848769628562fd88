package pattern

var hasVectors = HasAVX512()

// Load sets the element of row for each lane to its word of data, which must hold them all.
// The processor may be told to fetch the words that lie some bytes ahead.
func (a *Access) Load(row []uint64, data []byte, ahead int64) {
	if !hasVectors {
		a.plainLoad(row, data)
		return
	}
	_ = row[a.Lanes.Last]
	first, end := a.Lanes.chunks()
	loadChunks(&row[0], &data[0], a.Base, &a.offsets[0], &a.chunks[0], &a.Lanes.words[0], first, end, a.size, ahead)
}

// Store undoes [Access.Load]. Where lanes share a word, the last one wins.
func (a *Access) Store(data []byte, row []uint64, ahead int64) {
	if !hasVectors {
		a.plainStore(data, row)
		return
	}
	_ = row[a.Lanes.Last]
	first, end := a.Lanes.chunks()
	storeChunks(&row[0], &data[0], a.Base, &a.offsets[0], &a.chunks[0], &a.Lanes.words[0], first, end, a.size, ahead)
}

func matchRow(a *Addresses, distances []int64, lanes *Lanes) bool {
	if !hasVectors {
		return plainMatch(a, distances, lanes)
	}
	// Addresses that depend on data mostly differ at the ends already.
	origin := a.At(lanes.First) - uint64(distances[lanes.First])
	first, end := lanes.chunks()
	return a.At(lanes.Last)-uint64(distances[lanes.Last]) == origin &&
		matchChunks(&a.Index[0], &distances[0], &lanes.words[0], first, end, a.Flip, a.Scale, origin-a.Base)
}

func spreadRow(distances []int64, a *Addresses, lanes *Lanes) (low, high int64, union uint64) {
	if !hasVectors {
		return plainSpread(distances, a, lanes)
	}
	_, _ = a.Index[lanes.Last], distances[lanes.Last|(chunkLanes-1)]
	first, end := lanes.chunks()
	return spreadChunks(&a.Index[0], &distances[0], &lanes.words[0], first, end, a.Flip, a.Scale, a.At(lanes.First)-a.Base)
}

func addStride(offsets, distances []int64, s Stride) {
	if !hasVectors {
		plainAddStride(offsets, distances, s)
		return
	}
	_ = distances[len(offsets)-1]
	strideChunks(&offsets[0], &distances[0], len(offsets)/chunkLanes, uint64(s.reciprocal), s.Distance)
}

// chunks returns the range of the chunks that hold the lanes.
func (l *Lanes) chunks() (first, end int) { return l.First / chunkLanes, l.Last/chunkLanes + 1 }

//go:noescape
func loadChunks(row *uint64, data *byte, base int64, offsets *int64, kinds *chunkKind, active *uint64, first, end int, size, ahead int64)

//go:noescape
func storeChunks(row *uint64, data *byte, base int64, offsets *int64, kinds *chunkKind, active *uint64, first, end int, size, ahead int64)

//go:noescape
func matchChunks(index *uint64, distances *int64, active *uint64, first, end int, flip, scale, origin uint64) bool

//go:noescape
func spreadChunks(index *uint64, distances *int64, active *uint64, first, end int, flip, scale, origin uint64) (low, high int64, union uint64)

//go:noescape
func strideChunks(offsets, distances *int64, chunks int, reciprocal, distance uint64)
