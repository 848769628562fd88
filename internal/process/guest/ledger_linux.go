package guest

import (
	"os"

	"golang.org/x/sys/unix"
)

// WriteAt writes through a mapping, which costs a launch no system call, and outlasts the
// program's closing of descriptors.
func (l *ledger) WriteAt(data []byte, at int64) (int, error) {
	if end := at + int64(len(data)); end > int64(len(l.mapped)) {
		const least = 1 << 16
		if err := l.grow(max(2*end, least)); err != nil {
			return 0, err
		}
	}
	return copy(l.mapped[at:], data), nil
}

func (l *ledger) grow(size int64) error {
	file, err := os.OpenFile(l.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // The mapping stays.
	// Zeros are written, since a full disk would otherwise show as a signal on a later store.
	if _, err := file.WriteAt(make([]byte, size-int64(len(l.mapped))), int64(len(l.mapped))); err != nil {
		return err
	}
	larger, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return os.NewSyscallError("mmap", err)
	}
	if l.mapped != nil {
		err = unix.Munmap(l.mapped)
	}
	l.mapped = larger
	return err
}
