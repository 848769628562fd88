package bridge

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// NewBoard returns a blank board, which leaves no file behind.
func NewBoard() (*Board, error) {
	fd, err := unix.MemfdCreate("urmock", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	b := &Board{Path: ownPath(fd), file: os.NewFile(uintptr(fd), "urmock")}
	err = b.file.Truncate(int64(boardSize()))
	if err == nil {
		b.memory, err = mapBoard(b.file)
	}
	if err != nil {
		return nil, errors.Join(err, b.file.Close())
	}
	return b, nil
}

// openBoard maps a test's board for the rest of this process's life.
func openBoard(path string) (*Board, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	memory, err := mapBoard(file)
	return &Board{memory: memory}, errors.Join(err, file.Close())
}

func mapBoard(file *os.File) ([]byte, error) {
	memory, err := unix.Mmap(int(file.Fd()), 0, boardSize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return memory, os.NewSyscallError("mmap", err)
}

// Close frees a board from [NewBoard].
func (b *Board) Close() error { return errors.Join(unix.Munmap(b.memory), b.file.Close()) }
