package exec

import (
	"encoding/binary"
	"fmt"

	"github.com/urmock/urmock/internal/compute/ir"
)

// moveWord does one lane's part of a sub-group's block read or write of an image. The word may
// lie outside the image only if a texel is exactly one word: a read then returns the nearest
// edge, and a write is dropped.
func (m *machine) moveWord(in *instruction, op ir.ImageOp, im *imageAccess) {
	const wordSize = 4
	x, y, extent := int(im.coord[0]), int(im.coord[1]), im.Extent()
	lastX, lastY := extent[0]*im.Format.Size()-wordSize, extent[1]-1
	inside := x >= 0 && x <= lastX && y >= 0 && y <= lastY
	clamps := im.Format.Size() == wordSize
	if !inside && !clamps {
		m.group.OutsideImage(im.Object, im.Lane, in.site, func() string {
			return fmt.Sprintf("a block reaches byte %d of row %d, outside image %s, whose extent is %v", x, y, im.Object.Name(), extent)
		})
	}
	access := im.at(min(max(y, 0), lastY)*im.Strides()[1] + max(min(x, lastX), 0))
	data, origins := m.scratch(wordSize)
	switch {
	case op == ir.ImageWriteWord && inside:
		word := in.args[5:]
		binary.LittleEndian.PutUint32(data, uint32(m.get(word[0], im.Lane)))
		m.writeTexel(in, access, word, data, origins)
	case op == ir.ImageWriteWord:
	case inside || clamps:
		var s shadow
		if m.group.Read(access, data, origins) && origins[0] != nil {
			s = shadow{1, m.variant(origins[0], false)}
		}
		m.setResults(in, im.Lane, []uint64{uint64(binary.LittleEndian.Uint32(data))}, s)
	default:
		m.setResults(in, im.Lane, []uint64{0}, shadow{})
	}
}
