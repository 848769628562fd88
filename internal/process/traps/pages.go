//go:build linux

package traps

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/process/procmaps"
	"github.com/urmock/urmock/internal/support/heldfile"
)

// mappings tells how the process's memory is mapped.
type mappings struct {
	// file is nil until it is first needed. Opening it takes longer than asking it does.
	file *heldfile.File
}

// pagesOf returns the whole pages that hold some of an area's bytes and no other data, and their
// protection. The range is empty if there are none.
func (m *mappings) pagesOf(area hostwatch.Area, bytes memory.Range) (pages memory.Range, protection int) {
	mask := uint64(os.Getpagesize() - 1)
	pages.Start = max(bytes.Start&^mask, (area.Room.Start+mask)&^mask)
	pages.End = min((bytes.End+mask)&^mask, area.Room.End&^mask)
	switch {
	case pages.Start >= pages.End:
		return memory.Range{}, 0
	case area.Foreign:
		return m.mappedAlike(pages)
	}
	return pages, unix.PROT_READ | unix.PROT_WRITE
}

// mappedAlike returns as much of the start of some pages as is mapped with one protection, and
// that protection.
func (m *mappings) mappedAlike(pages memory.Range) (alike memory.Range, protection int) {
	alike = memory.Range{Start: pages.Start, End: pages.Start}
	maps, err := m.descriptor()
	if err != nil {
		return alike, 0 // Without it, nothing is known to be mapped.
	}
	for alike.End < pages.End {
		end, granted, err := askMapping(maps, alike.End)
		if err != nil {
			mapping := procmaps.At(alike.End)
			end, granted = mapping.End, mapping.Protection
		}
		if end == 0 || alike.End > alike.Start && granted != protection {
			break
		}
		alike.End, protection = min(end, pages.End), granted
	}
	return alike, protection
}

func (m *mappings) descriptor() (fd int, err error) {
	if m.file != nil {
		if fd, err = m.file.Descriptor(); err == nil {
			return fd, nil
		}
	}
	// Once the program has closed it, /proc may give the same file another number.
	if m.file, err = heldfile.Open("/proc/self/maps", unix.O_RDONLY, 0); err != nil {
		return -1, err
	}
	return m.file.Descriptor()
}

// askMapping returns the end and the protection of the mapping that holds an address, given an open
// /proc/self/maps. Reading that file costs more than most commands do, but Linux answers such a
// question only from 6.11 on.
func askMapping(maps int, address uint64) (end uint64, protection int, err error) {
	const procmapQuery = 0xc0686611
	// This is the start of struct procmap_query, whose size says how much of it is given.
	query := struct{ size, flags, address, start, end, granted uint64 }{address: address}
	query.size = uint64(unsafe.Sizeof(query))
	if _, _, failure := unix.Syscall(unix.SYS_IOCTL, uintptr(maps), procmapQuery, uintptr(unsafe.Pointer(&query))); failure != 0 {
		return 0, 0, failure
	}
	return query.end, int(query.granted) & (unix.PROT_READ | unix.PROT_WRITE | unix.PROT_EXEC), nil
}

// protect gives pages a protection, and reports whether it did.
func protect(pages memory.Range, protection int) bool {
	_, _, failure := unix.RawSyscall(unix.SYS_MPROTECT, uintptr(pages.Start), uintptr(pages.End-pages.Start), uintptr(protection))
	return failure == 0
}

// protectionCost estimates the time that it takes to protect some pages and to lift that.
func protectionCost(pages memory.Range) time.Duration {
	return 10*time.Microsecond + time.Duration((pages.End-pages.Start)/memory.HostPage)*150*time.Nanosecond
}
