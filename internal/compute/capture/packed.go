package capture

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
)

// packed is bytes in zlib's format, whose checksum shows up a damaged file.
type packed []byte

// packer keeps a compressor, which costs more to make than a page does to compress.
type packer struct{ writer *zlib.Writer }

func (p *packer) pack(data []byte) packed {
	if data == nil {
		return nil
	}
	if p.writer == nil {
		p.writer, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // Only a bad level fails.
	}
	var out bytes.Buffer
	p.writer.Reset(&out)
	// A buffer takes all that it is given.
	_, _ = p.writer.Write(data)
	_ = p.writer.Close()
	return out.Bytes()
}

// unpacker keeps a decompressor, for the same reason, and a buffer, so that each result takes only
// the memory that it needs.
type unpacker struct {
	reader io.ReadCloser
	out    bytes.Buffer
}

// unpack returns at most limit bytes, or nil if nothing was packed.
func (u *unpacker) unpack(data packed, limit int64) (_ []byte, err error) {
	if len(data) == 0 {
		return nil, nil
	}
	if u.reader == nil {
		u.reader, err = zlib.NewReader(bytes.NewReader(data))
	} else {
		err = u.reader.(zlib.Resetter).Reset(bytes.NewReader(data), nil)
	}
	if err == nil {
		u.out.Reset()
		_, err = u.out.ReadFrom(io.LimitReader(u.reader, limit+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the data is damaged: %w", err)
	case int64(u.out.Len()) > limit:
		return nil, fmt.Errorf("the data is over the limit of %d bytes", limit)
	}
	return bytes.Clone(u.out.Bytes()), nil
}
