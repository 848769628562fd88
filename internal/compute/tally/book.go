package tally

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"sync"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Book holds the sheets and counters of one machine. The zero value is ready for concurrent use.
type Book struct {
	// Ledger, unless nil, is kept up to date after each launch, so that [ReadLedger] finds exact
	// counts however the process ends. It holds each page as the length of its sheet's JSON,
	// that JSON, and its counters. The numbers take eight bytes each.
	Ledger io.WriterAt
	// Fail is told if the ledger cannot be written.
	Fail func(error)

	mu sync.Mutex
	// settled has what the sheets of modules mean, since those never change.
	settled coverage.Profile
	pages   []*Page
	end     int64 // of the ledger
	buffer  []byte
}

// Page is the sheet of a compiled kernel, with the totals of its counters.
type Page struct {
	// Meters must be read just before the instructions that they are listed under.
	Meters map[*ir.Value][]Meter

	book   *Book
	sheet  *Sheet
	totals []uint64
	at     int64 // where the ledger has the totals
}

// AddModule notes the lines, branches and kernels of a module as not covered yet.
func (b *Book) AddModule(module *spirv.Module) {
	sheet := ofModule(module)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.settled.Merge(sheet.profile(nil))
	if b.Ledger != nil {
		sheet.Checksums = module.Checksums()
		b.enter(sheet)
	}
}

// AddKernel returns the page for a kernel that was lowered with probes and has been legalized.
func (b *Book) AddKernel(symbol string, f *ir.Func, plan *ir.Plan) *Page {
	sheet, meters := ofKernel(symbol, f, plan)
	b.mu.Lock()
	defer b.mu.Unlock()
	p := &Page{Meters: meters, book: b, sheet: sheet, totals: make([]uint64, sheet.Counters), at: b.enter(sheet)}
	b.pages = append(b.pages, p)
	return p
}

// enter adds a sheet to the ledger, and returns where its counters are.
func (b *Book) enter(sheet *Sheet) int64 {
	if b.Ledger == nil {
		return 0
	}
	text, _ := json.Marshal(sheet) // Strings and numbers always encode.
	counters := b.end + 8 + int64(len(text))
	// The length comes last, so that the page is either whole or absent.
	b.write(append(text, make([]byte, 8*sheet.Counters)...), b.end+8)
	b.write(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), b.end)
	b.end = counters + 8*int64(sheet.Counters)
	return counters
}

func (b *Book) write(data []byte, at int64) {
	if b.Ledger == nil {
		return
	}
	if _, err := b.Ledger.WriteAt(data, at); err != nil {
		b.Ledger = nil
		b.Fail(err)
	}
}

// Counters returns how many counters the kernel needs.
func (p *Page) Counters() int { return len(p.totals) }

// Add adds the counters of a launch.
func (p *Page) Add(counters []uint64) {
	b := p.book
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, n := range counters {
		p.totals[i] += n
	}
	if b.Ledger != nil {
		b.buffer, _ = binary.Append(b.buffer[:0], binary.LittleEndian, p.totals) // The type has a fixed size.
		b.write(b.buffer, p.at)
	}
}

// Profile returns the counts so far.
func (b *Book) Profile() *coverage.Profile {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := new(coverage.Profile)
	all.Merge(&b.settled)
	for _, p := range b.pages {
		all.Merge(p.sheet.profile(p.totals))
	}
	return all
}

// ReadLedger returns the counts in a [Book.Ledger] of this same release, and the
// [spirv.Module.Checksums] of the modules that they are about.
func ReadLedger(data []byte) (all *coverage.Profile, modules []uint64, err error) {
	all = new(coverage.Profile)
	next := func() (n uint64) {
		if len(data) >= 8 {
			n, data = binary.LittleEndian.Uint64(data), data[8:]
		}
		return n
	}
	for length := next(); length > 0; length = next() {
		var sheet Sheet
		if err := json.Unmarshal(data[:min(length, uint64(len(data)))], &sheet); err != nil {
			return nil, nil, err
		}
		data = data[length:]
		counters := make([]uint64, sheet.Counters)
		for i := range counters {
			counters[i] = next()
		}
		all.Merge(sheet.profile(counters))
		modules = append(modules, sheet.Checksums...)
	}
	return all, modules, nil
}
