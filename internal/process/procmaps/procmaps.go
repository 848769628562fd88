//go:build linux

// Package procmaps reads how this process's memory is mapped from /proc/self/maps.
package procmaps

import (
	"bufio"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Mapping is a run of pages that Linux treats alike.
type Mapping struct {
	Start, End uint64
	// Protection has the bits that mprotect takes.
	Protection int
	// Shared is set if another process may have the pages mapped too.
	Shared bool
}

// At returns the mapping that holds an address. It is zero if none is known to.
func At(address uint64) Mapping {
	maps, err := os.Open("/proc/self/maps")
	if err != nil {
		return Mapping{}
	}
	defer maps.Close() //nolint:errcheck // Nothing was written.
	// Linux writes the lines as they are read, so those after the mapping's cost nothing.
	for lines := bufio.NewScanner(maps); lines.Scan(); {
		switch m := parse(lines.Text()); {
		case m.Start > address:
			return Mapping{}
		case m.End > address:
			return m
		}
	}
	return Mapping{}
}

// parse reads one line, which starts like "7f00-7f10 rw-p".
func parse(line string) (m Mapping) {
	start, rest, _ := strings.Cut(line, "-")
	end, rest, _ := strings.Cut(rest, " ")
	permissions, _, _ := strings.Cut(rest, " ")
	m.Start, _ = strconv.ParseUint(start, 16, 64)
	m.End, _ = strconv.ParseUint(end, 16, 64)
	for _, letter := range permissions {
		switch letter {
		case 'r':
			m.Protection |= unix.PROT_READ
		case 'w':
			m.Protection |= unix.PROT_WRITE
		case 'x':
			m.Protection |= unix.PROT_EXEC
		case 's':
			m.Shared = true
		}
	}
	return m
}
