package simfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/urmock/urmock/internal/device/memory"
)

// Store gives a view of the argument's size the contents that the file asks for.
// After noinit there are none, and it leaves the view alone.
func (a *Arg) Store(view memory.View) error {
	switch {
	case a.fill != nil:
		return view.Fill(a.fill)
	case a.values != nil:
		return view.Write(a.values)
	case a.series == nil:
		return nil
	}
	next := *a.series
	return eachChunk(view, func(part memory.View, chunk []byte) error {
		next.advance(chunk, a.Type)
		return part.Write(chunk)
	})
}

// eachChunk goes through a view a page at a time, so that no second copy of it is held.
func eachChunk(view memory.View, do func(part memory.View, chunk []byte) error) error {
	buffer := make([]byte, min(view.Size, memory.PageSize))
	for offset := uint64(0); offset < view.Size; offset += memory.PageSize {
		part, _ := view.Sub(offset, min(view.Size-offset, memory.PageSize))
		if err := do(part, buffer[:part.Size]); err != nil {
			return err
		}
	}
	return nil
}

// advance fills chunk with the next elements. Floats accumulate their rounding, as in Oclgrind.
func (s *series) advance(chunk []byte, t Type) {
	x, step := s.start, s.step
	switch {
	case t == Type{Float, 4}:
		sum := math.Float32frombits(uint32(x))
		for ; len(chunk) >= 4; chunk = chunk[4:] {
			binary.LittleEndian.PutUint32(chunk, math.Float32bits(sum))
			sum += math.Float32frombits(uint32(step))
		}
		x = uint64(math.Float32bits(sum))
	case t.Class == Float:
		for ; len(chunk) >= 8; chunk = chunk[8:] {
			binary.LittleEndian.PutUint64(chunk, x)
			x = math.Float64bits(math.Float64frombits(x) + math.Float64frombits(step))
		}
	default:
		// Each word is overwritten, but for its low bytes, by the elements that follow.
		for ; len(chunk) >= 8; chunk, x = chunk[t.Size:], x+step {
			binary.LittleEndian.PutUint64(chunk, x)
		}
		for ; len(chunk) > 0; chunk, x = chunk[t.Size:], x+step {
			copy(chunk, t.append(nil, x))
		}
	}
	s.start = x
}

// Print writes the view's elements as Oclgrind dumps an argument. Guessed reports
// whether it printed a negative number for an [Integer], whose sign is unknown.
func (a *Arg) Print(w io.Writer, view memory.View) (guessed bool, err error) {
	out := bufio.NewWriterSize(w, memory.PageSize)
	if _, err := fmt.Fprintf(out, "\nArgument '%s': %d bytes\n", a.Name, view.Size); err != nil {
		return false, err
	}
	prefix, index := "  "+a.Name+"[", uint64(0)
	err = eachChunk(view, func(part memory.View, chunk []byte) error {
		if err := part.Read(chunk); err != nil {
			return err
		}
		for ; len(chunk) > 0; chunk, index = chunk[a.Type.Size:], index+1 {
			var word [8]byte
			copy(word[:], chunk[:a.Type.Size])
			guessed = guessed || a.Type.Class == Integer && !a.hex && word[a.Type.Size-1] >= 0x80
			line := append(strconv.AppendUint(append(out.AvailableBuffer(), prefix...), index, 10), "] = "...)
			if _, err := out.Write(append(a.format(line, binary.LittleEndian.Uint64(word[:])), '\n')); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = out.WriteByte('\n')
	}
	return guessed, errors.Join(err, out.Flush())
}

func (a *Arg) format(line []byte, x uint64) []byte {
	t := a.Type
	signed := int64(x) << (64 - 8*t.Size) >> (64 - 8*t.Size)
	// Oclgrind pads even a float after "0x", and prints a char as an int.
	switch {
	case a.hex && t.Class == Float:
		return fmt.Appendf(line, "0x%0*s", 2*t.Size, t.formatFloat(nil, x))
	case a.hex && t == Type{Signed, 1}:
		return fmt.Appendf(line, "0x%02x", uint32(signed))
	case a.hex:
		return fmt.Appendf(line, "0x%0*x", 2*t.Size, x)
	case t.Class == Float:
		return t.formatFloat(line, x)
	case t.Class == Unsigned:
		return strconv.AppendUint(line, x, 10)
	}
	return strconv.AppendInt(line, signed, 10)
}

// formatFloat is C's %g.
func (t Type) formatFloat(line []byte, bits uint64) []byte {
	if bits>>(8*t.Size-1) != 0 {
		line = append(line, '-')
	}
	switch x := math.Abs(t.toFloat(bits)); {
	case math.IsNaN(x):
		return append(line, "nan"...)
	case math.IsInf(x, 0):
		return append(line, "inf"...)
	default:
		return strconv.AppendFloat(line, x, 'g', 6, 64)
	}
}
