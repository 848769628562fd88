//go:build unix

package heldfile

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrReplaced means that the descriptor was closed, and the path now leads to another file.
var ErrReplaced = errors.New("the program closed the file, which is no longer at its path")

// File is an open file that checks its descriptor before each use, and opens the file
// again if that has been closed. It is for one goroutine at a time.
type File struct {
	path  string
	flags int
	fd    int
	// opened identifies the file.
	opened syscall.Stat_t
}

// Open opens a file as open(2) does. Use O_APPEND or explicit offsets, as the position in
// the file does not outlast the descriptor.
func Open(path string, flags int, mode fs.FileMode) (*File, error) {
	// The program may change its working folder.
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: absolute, flags: flags &^ (syscall.O_CREAT | syscall.O_EXCL | syscall.O_TRUNC)}
	f.fd, err = open(path, flags, mode)
	if err != nil {
		return nil, err
	}
	if err := syscall.Fstat(f.fd, &f.opened); err != nil {
		return nil, errors.Join(f.fail("stat", err), syscall.Close(f.fd))
	}
	return f, nil
}

func open(path string, flags int, mode fs.FileMode) (int, error) {
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(path, flags|syscall.O_CLOEXEC, uint32(mode)) })
	if err == nil {
		fd, err = AboveStandard(fd)
	}
	if err != nil {
		return -1, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return fd, nil
}

// AboveStandard moves a new descriptor off the numbers of the standard streams, to which a program
// may print though it has closed them.
func AboveStandard(fd int) (int, error) {
	if fd > syscall.Stderr {
		return fd, nil
	}
	defer syscall.Close(fd) //nolint:errcheck // Nothing was written to it.
	return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, syscall.Stderr+1)
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		n, err := call()
		if !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}

func (f *File) fail(op string, err error) error { return &fs.PathError{Op: op, Path: f.path, Err: err} }

func (f *File) isAt(fd int) bool {
	var now syscall.Stat_t
	return syscall.Fstat(fd, &now) == nil && now.Dev == f.opened.Dev && now.Ino == f.opened.Ino
}

// Descriptor returns one that is the file's until the program next runs.
func (f *File) Descriptor() (int, error) {
	if f.isAt(f.fd) {
		return f.fd, nil
	}
	fd, err := open(f.path, f.flags, 0)
	if err != nil {
		return -1, err
	}
	if !f.isAt(fd) {
		return -1, errors.Join(f.fail("open", ErrReplaced), syscall.Close(fd))
	}
	f.fd = fd
	return fd, nil
}

// Write writes all of data.
func (f *File) Write(data []byte) (written int, err error) {
	fd, err := f.Descriptor()
	if err != nil {
		return 0, err
	}
	for written < len(data) {
		n, err := uninterrupted(func() (int, error) { return syscall.Write(fd, data[written:]) })
		if err != nil {
			return written, f.fail("write", err)
		}
		written += n
	}
	return written, nil
}

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error {
	fd, err := f.Descriptor()
	if err != nil {
		return err
	}
	if err := syscall.Ftruncate(fd, size); err != nil {
		return f.fail("truncate", err)
	}
	return nil
}

// Close closes the descriptor, unless the program has.
func (f *File) Close() error {
	fd := f.fd
	f.fd = -1
	if !f.isAt(fd) {
		return nil
	}
	if err := syscall.Close(fd); err != nil {
		return f.fail("close", err)
	}
	return nil
}
