//go:build linux

package traps

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
)

// pagesOf returns the whole pages that hold some of an area's bytes and no other data, and their
// protection. The range is empty if there are none.
func pagesOf(area hostwatch.Area, bytes memory.Range) (pages memory.Range, protection int) {
	mask := uint64(os.Getpagesize() - 1)
	pages.Start = max(bytes.Start&^mask, (area.Room.Start+mask)&^mask)
	pages.End = min((bytes.End+mask)&^mask, area.Room.End&^mask)
	switch {
	case pages.Start >= pages.End:
		return memory.Range{}, 0
	case area.Foreign:
		return mappedAlike(pages)
	}
	return pages, unix.PROT_READ | unix.PROT_WRITE
}

// mappedAlike returns as much of the start of some pages as is mapped with one protection, and
// that protection.
func mappedAlike(pages memory.Range) (alike memory.Range, protection int) {
	maps, _ := os.ReadFile("/proc/self/maps") // Without it, nothing is known to be mapped.
	alike = memory.Range{Start: pages.Start, End: pages.Start}
	for line := range strings.Lines(string(maps)) {
		mapping, granted := parseMapping(line)
		if mapping.End <= alike.End {
			continue
		}
		if mapping.Start > alike.End || alike.End == pages.End || alike.End > alike.Start && granted != protection {
			break
		}
		alike.End, protection = min(mapping.End, pages.End), granted
	}
	return alike, protection
}

// parseMapping reads a line of /proc/self/maps, which starts like "7f00-7f10 rw-p".
func parseMapping(line string) (mapping memory.Range, protection int) {
	start, rest, _ := strings.Cut(line, "-")
	end, rest, _ := strings.Cut(rest, " ")
	permissions, _, _ := strings.Cut(rest, " ")
	mapping.Start, _ = strconv.ParseUint(start, 16, 64)
	mapping.End, _ = strconv.ParseUint(end, 16, 64)
	for _, letter := range permissions {
		switch letter {
		case 'r':
			protection |= unix.PROT_READ
		case 'w':
			protection |= unix.PROT_WRITE
		case 'x':
			protection |= unix.PROT_EXEC
		}
	}
	return mapping, protection
}

// protect gives pages a protection, and reports whether it did.
func protect(pages memory.Range, protection int) bool {
	if pages.Start == pages.End {
		return false
	}
	_, _, failure := unix.RawSyscall(unix.SYS_MPROTECT, uintptr(pages.Start), uintptr(pages.End-pages.Start), uintptr(protection))
	return failure == 0
}
