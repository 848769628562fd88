package memory

import "runtime/debug"

// C code may pass any address as host memory. These functions probe it first, so that a bad
// address is an error and not a crash.

// HostPage is the smallest page size of any host.
const HostPage = 4096

// Readable reports whether the host can read data.
func Readable(data []byte) bool { return probe(data, false) == len(data) }

// Writable reports whether the host can write data. It stores the values that are
// there, so nothing else may be writing them.
func Writable(data []byte) bool { return probe(data, true) == len(data) }

// ReadablePart returns as much of the start of data as the host can read.
func ReadablePart(data []byte) []byte { return data[:probe(data, false)] }

// Probe is [View.Check] for a view that may lie in memory that the caller supplied. It probes
// each page of such memory, so it takes time in proportion to the size.
func (v View) Probe(write bool) error {
	if v.Block.wrapped {
		switch data := v.hostBytes(); {
		case !Readable(data):
			return ErrUnmapped
		case write && !Writable(data):
			return ErrReadOnly
		}
	}
	return v.Check(write)
}

// probe touches one byte in each page of data, and returns where the first fault was.
func probe(data []byte, write bool) (good int) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	for ; good < len(data); good += int(HostPage - addressOf(data[good:])%HostPage) {
		if b := load(&data[good]); write {
			store(&data[good], b)
		}
	}
	return len(data)
}

// load and store are not inlined, or the compiler would remove accesses that have no effect.

//go:noinline
//go:norace
func load(p *byte) byte { return *p }

//go:noinline
//go:norace
func store(p *byte, b byte) { *p = b }
