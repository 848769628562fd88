package exec

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
)

const (
	maxString  = 1 << 20
	maxPending = 1 << 20 // bytes of output

	isPrinted = "is printed"
)

// text reads a null-terminated string from the kernel's memory, with every byte checked.
func (m *machine) text(in *instruction, lane int, address uint64) string {
	var text []byte
	a := check.Access{Lane: lane, Site: in.site, Object: m.group.Find(address), Address: address}
	for data, origins := m.scratch(1); len(text) < maxString; a.Address++ {
		m.r.steps += slowSteps
		if m.group.Read(a, data, origins) {
			m.group.Uninitialized(lane, in.site, isPrinted, origins[0])
			break
		}
		if data[0] == 0 {
			break
		}
		text = append(text, data[0])
	}
	return string(text)
}

// printBuffer holds each lane's output until the next barrier, so that it appears as if the
// work-items had run one after another.
type printBuffer struct {
	byLane  [][]byte
	pending int
}

func (m *machine) print(in *instruction, shapes ir.Print, lane int) {
	for _, arg := range in.args {
		m.defined(arg, lane, in.site, isPrinted)
	}
	args, rest := slices.Clone(shapes), in.args[1:]
	for i := range args {
		args[i].Components = make([]uint64, len(shapes[i].Components))
		for j := range args[i].Components {
			args[i].Components[j], rest = m.get(rest[0], lane), rest[1:]
		}
	}
	text := func(address uint64) string { return m.text(in, lane, address) }
	line, err := clstd.Printf(nil, text(m.get(in.x, lane)), args, text)
	if err != nil {
		m.group.Fault(finding.Unsupported, lane, in.site, err.Error)
	}
	m.r.steps += uint64(len(line))
	if !m.group.MayPrint(lane, in.site, len(line)) {
		return
	}
	p := &m.printed
	if p.byLane == nil {
		p.byLane = make([][]byte, m.Lanes)
	}
	p.byLane[lane], p.pending = append(p.byLane[lane], line...), p.pending+len(line)
	if p.pending > maxPending {
		m.flush()
	}
}

func (m *machine) flush() {
	if m.printed.pending == 0 {
		return
	}
	if out := m.r.launch.Output; out != nil {
		_, _ = out.Write(slices.Concat(m.printed.byLane...)) // a kernel cannot act on a failed print
	}
	m.printed = printBuffer{}
}
