package memory

import (
	"runtime/debug"
	"unsafe"
)

// C code may pass any address as host memory. These functions probe it first, so that a bad
// address is an error and not a crash.

// HostPage is the smallest page size of any host.
const HostPage = 4096

// Readable reports whether the host can read data.
func Readable(data []byte) bool { return probe(data, false) == len(data) }

// InHost reports whether an address leads to memory that the host can read.
//
//go:nocheckptr
func InHost(address uint64) bool {
	return address >= HostPage && address < deviceStart && Readable(unsafe.Slice((*byte)(unsafe.Add(nil, address)), 1))
}

// HostWord reads the aligned word at an address, if the host can.
//
//go:nocheckptr
func HostWord(address uint64) (word uint64, ok bool) {
	if !InHost(address) {
		return 0, false
	}
	return *(*uint64)(unsafe.Add(nil, address)), true
}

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

// probe returns where the first fault is in touching data.
func probe(data []byte, write bool) (good int) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	touch(data, write, &good)
	return len(data)
}

// Touch faults unless the host can read data or, if write is set, write it. It is quicker than
// [Readable] and [Writable], for a caller that is ready for a fault anyway.
func Touch(data []byte, write bool) { touch(data, write, new(int)) }

// touch accesses one byte in each page of data, and keeps its place in at.
func touch(data []byte, write bool, at *int) {
	for ; *at < len(data); *at += int(HostPage - addressOf(data[*at:])%HostPage) {
		if b := load(&data[*at]); write {
			store(&data[*at], b)
		}
	}
}

// load and store are not inlined, or the compiler would remove accesses that have no effect.

//go:noinline
//go:norace
func load(p *byte) byte { return *p }

//go:noinline
//go:norace
func store(p *byte, b byte) { *p = b }
