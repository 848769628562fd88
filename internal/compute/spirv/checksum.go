package spirv

import (
	"encoding/binary"
	"hash/fnv"
)

// Checksum identifies a little-endian binary, in any process.
func Checksum(data []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(data)
	return hash.Sum64()
}

// Checksums returns the [Checksum] of each binary that the module was made from.
func (m *Module) Checksums() (sums []uint64) {
	for _, s := range m.sources {
		sums = append(sums, checksumOf(s.words))
	}
	return sums
}

func checksumOf(words []uint32) uint64 {
	data, _ := binary.Append(nil, binary.LittleEndian, words) // The type has a fixed size.
	return Checksum(data)
}
