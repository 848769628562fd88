package replay

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"

	"github.com/urmock/urmock/internal/calljson"
)

// digest stands for data that was sent, whatever the addresses in it.
type digest struct {
	// data covers the numbers and where the pointers are, and pointers, which is empty
	// if there are none, covers where they point.
	data, pointers string
	// dangles is set if one points to freed memory.
	dangles bool
}

func digestOf(encoder *calljson.Encoder, data []byte) *digest {
	var d digest
	var text, pointers []byte
	sum := sha256.New()
	for page := range slices.Chunk(data, pageSize) {
		text = encoder.AppendData(text[:0], page)
		pointers = maskPointers(sum, pointers, text)
	}
	d.data = short(sum.Sum(nil))
	if pointers != nil {
		whole := sha256.Sum256(pointers)
		d.pointers, d.dangles = short(whole[:]), bytes.Contains(pointers, []byte(freed))
	}
	return &d
}

const freed = `"` + calljson.Freed + `"`

// maskPointers hashes the JSON of some bytes without its pointers, which it appends to names.
func maskPointers(sum hash.Hash, names, text []byte) []byte {
	for piece := range bytes.SplitSeq(bytes.Trim(text, "[]"), []byte(",")) {
		if bytes.ContainsRune(piece, '#') || string(piece) == freed {
			names, piece = append(names, piece...), []byte("*")
		}
		sum.Write(piece)
	}
	return names
}

func short(sum []byte) string { return hex.EncodeToString(sum[:8]) }
