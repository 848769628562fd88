// Package fileio reads files up to a limit, and writes them into folders that may not exist yet.
package fileio

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Input is a file that is read once, as a pipe must be, but whose start can be looked at first.
type Input struct {
	*bufio.Reader
	file *os.File
	// size is zero for a pipe.
	size int64
}

// Open opens a file for reading.
func Open(name string) (*Input, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Input{bufio.NewReader(file), file, info.Size()}, nil
}

// Close closes the file. Nothing can be lost, as it was only read.
func (in *Input) Close() { _ = in.file.Close() }

// CheckSize returns an error if the file is known to have more than limit bytes.
func (in *Input) CheckSize(limit int64) error {
	if in.size > limit {
		return fmt.Errorf("%s is over the limit of %d bytes", in.file.Name(), limit)
	}
	return nil
}

// ReadAll returns the file's bytes, and refuses more than limit of them without reading them all.
func (in *Input) ReadAll(limit int64) ([]byte, error) {
	if err := in.CheckSize(limit); err != nil {
		return nil, err
	}
	var data bytes.Buffer
	data.Grow(int(in.size) + bytes.MinRead)
	var err error
	in.size, err = data.ReadFrom(io.LimitReader(in, limit+1))
	if err := cmp.Or(err, in.CheckSize(limit)); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// Read is [Input.ReadAll] for a file that is not open yet.
func Read(name string, limit int64) ([]byte, error) {
	in, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return in.ReadAll(limit)
}

// ReadRegular is [Read] for a name that the user did not give, such as one in a module. It refuses
// a pipe or a device, which might block for ever.
func ReadRegular(name string, limit int64) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not an ordinary file", name)
	}
	return Read(name, limit)
}

// Create has write fill a file, whose folder it makes if need be.
func Create(name string, write func(io.Writer) error) error {
	if err := makeFolderFor(name); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	return cmp.Or(write(out), out.Flush(), file.Close())
}

// Write is [os.WriteFile], but makes the file's folder if need be.
func Write(name string, data []byte) error {
	if err := makeFolderFor(name); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o666)
}

// makeFolderFor makes the folder that a file is to be in, unless that exists.
func makeFolderFor(name string) error { return os.MkdirAll(filepath.Dir(name), 0o777) }
