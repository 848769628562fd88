package launcher

import (
	"debug/elf"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/process/wire"
)

// extractScout copies the scout out of the library, into a file that has no name on any disk.
func extractScout(library string) (*os.File, error) {
	outer, err := elf.Open(library)
	if err != nil {
		return nil, err
	}
	defer outer.Close() //nolint:errcheck // It is only read.
	section := outer.Section(wire.ScoutSection)
	if section == nil {
		return nil, errors.New("the library has no scout")
	}
	fd, err := unix.MemfdCreate("urmock-scout", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	scout := os.NewFile(uintptr(fd), "urmock-scout")
	if _, err := io.Copy(scout, section.Open()); err != nil {
		return nil, errors.Join(err, scout.Close())
	}
	return scout, nil
}
