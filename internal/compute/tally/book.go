package tally

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"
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
	b.enter(sheet)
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
	counters := make([]byte, 8*sheet.Counters)
	entry := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, counters)
	b.write(entry, b.end)
	b.end += int64(len(entry))
	return b.end - int64(len(counters))
}

func (b *Book) write(data []byte, at int64) {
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

// ReadLedger returns the counts in a [Book.Ledger] of this same release. It leaves out a last
// page that the process was still writing when it ended, in which nothing has been counted.
func ReadLedger(data []byte) (*coverage.Profile, error) {
	all := new(coverage.Profile)
	for len(data) >= 8 && binary.LittleEndian.Uint64(data) <= uint64(len(data)-8) {
		end := 8 + binary.LittleEndian.Uint64(data)
		var sheet Sheet
		if err := json.Unmarshal(data[8:end], &sheet); err != nil {
			return nil, err
		}
		data = data[end:]
		if len(data) < 8*sheet.Counters {
			break
		}
		counters := make([]uint64, sheet.Counters)
		for i := range counters {
			counters[i], data = binary.LittleEndian.Uint64(data), data[8:]
		}
		all.Merge(sheet.profile(counters))
	}
	return all, nil
}
