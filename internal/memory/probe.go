package memory

import "runtime/debug"

// hostPage is the smallest page that a host protects memory by.
const hostPage = 4096

// Readable reports whether the host can read data, which C code may have made up.
func Readable(data []byte) bool { return probe(data, load) }

// Writable reports whether the host can write data. It stores the values that are
// there, so nothing else may be writing them.
func Writable(data []byte) bool { return probe(data, func(p *byte) byte { return store(p, load(p)) }) }

// probe touches one byte in each page of data.
func probe(data []byte, touch func(*byte) byte) (ok bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { ok = recover() == nil }()
	for i := uint64(0); i < uint64(len(data)); i += hostPage - addressOf(data[i:])%hostPage {
		touch(&data[i])
	}
	return true
}

// The compiler must not see that these achieve nothing.

//go:noinline
//go:norace
func load(p *byte) byte { return *p }

//go:noinline
//go:norace
func store(p *byte, b byte) byte {
	*p = b
	return b
}
