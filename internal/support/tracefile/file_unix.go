//go:build unix

package tracefile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/urmock/urmock/internal/support/heldfile"
)

// windowSize is a multiple of every page size.
const windowSize = 256 << 10

// mappedFile is written through a shared mapping. That takes no system call for a
// line, yet the kernel has each line however the process ends.
type mappedFile struct {
	file *heldfile.File
	// blank is written ahead of each window. A full disk is then an error and not a
	// signal, and what a crash leaves after the last line is white space.
	blank []byte
	// free is the unused end of window.
	window, free []byte
	size         int64
}

func create(path string) (io.WriteCloser, error) {
	// The file must be a new one: truncating what another process has mapped kills it.
	old, err := os.Lstat(path)
	if !errors.Is(err, fs.ErrNotExist) && (err != nil || !old.Mode().IsRegular() || old.Mode()&0o200 == 0 || os.Remove(path) != nil) {
		return createPlain(path)
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	file, err := heldfile.Open(path, os.O_RDWR|os.O_APPEND|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	f := &mappedFile{file: file, blank: bytes.Repeat([]byte{' '}, windowSize)}
	if f.advance() != nil {
		// Some file systems cannot map.
		return file, file.Truncate(0)
	}
	return f, nil
}

func createPlain(path string) (io.WriteCloser, error) {
	return heldfile.Open(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_TRUNC, 0o666)
}

// Write stores the closing brace and the line end last. A copy stores its bytes in any
// order, so a kill could otherwise leave a line that has a hole and looks whole.
func (f *mappedFile) Write(line []byte) (int, error) {
	body := max(len(line)-len("}\n"), 0)
	written := 0
	for _, end := range [...]int{body, len(line)} {
		for written < end {
			if len(f.free) == 0 {
				if err := f.advance(); err != nil {
					return written, err
				}
			}
			n := copy(f.free, line[written:end])
			f.free, written, f.size = f.free[n:], written+n, f.size+int64(n)
		}
	}
	return written, nil
}

// advance adds a window to the file, whose last one is full.
func (f *mappedFile) advance() error {
	// The old window keeps the file's inode from being reused until the descriptor is checked.
	fd, err := f.file.Descriptor()
	if err != nil {
		return err
	}
	if err := f.unmap(); err != nil {
		return err
	}
	if _, err := f.file.Write(f.blank); err != nil {
		return err
	}
	f.window, err = syscall.Mmap(fd, f.size, windowSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	f.free = f.window
	return os.NewSyscallError("mmap", err)
}

func (f *mappedFile) unmap() error {
	window := f.window
	f.window, f.free = nil, nil
	if window == nil {
		return nil
	}
	return os.NewSyscallError("munmap", syscall.Munmap(window))
}

func (f *mappedFile) Close() error {
	return errors.Join(f.file.Truncate(f.size), f.file.Close(), f.unmap())
}
