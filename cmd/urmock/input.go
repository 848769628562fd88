package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// input is a file that is read once, as a pipe must be, but whose start can be looked at first.
type input struct {
	*bufio.Reader
	io.Closer
	path string
	// size is zero for a pipe.
	size int64
}

func openInput(path string) (*input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &input{bufio.NewReader(file), file, path, info.Size()}, nil
}

func (in *input) overLimit(limit int64) error {
	return fmt.Errorf("%s is over the limit of %d bytes", in.path, limit)
}

// readAtMost refuses a file that is too large without reading all of it.
func (in *input) readAtMost(limit int64) ([]byte, error) {
	if in.size > limit {
		return nil, in.overLimit(limit)
	}
	var data bytes.Buffer
	data.Grow(int(in.size) + bytes.MinRead)
	size, err := data.ReadFrom(io.LimitReader(in, limit+1))
	if size > limit {
		return nil, in.overLimit(limit)
	}
	return data.Bytes(), err
}

// readAtMost is [input.readAtMost] for a file that is not open yet.
func readAtMost(path string, limit int64) ([]byte, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer in.Close() //nolint:errcheck // it was only read
	return in.readAtMost(limit)
}
