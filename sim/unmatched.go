package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/kernelname"
)

// DisplayName returns the name that reports show for a kernel's symbol, such as
// "main::Scale" for "_ZTSZ4mainE5Scale".
func DisplayName(symbol string) string { return kernelname.Short(symbol) }

// Launches reports whether the command launches the kernel of that name, which is its
// symbol, the compiler's spelling of that, or its [DisplayName].
func (c Command) Launches(kernel string) bool {
	return c.Kernel != "" && kernelname.Matches(kernel, c.Kernel)
}

// predicate is one that a test gave to pick commands with.
type predicate struct {
	kernelname.Tally
	method string
	site   handles.Site
}

// maxPredicates limits how many predicates that have matched nothing are remembered.
const maxPredicates = 100

// follow wraps match so that [friends.Unmatched] reports it if it is never true.
func (m *Machine) follow(method string, match func(Command) bool) func(Command) bool {
	if match == nil {
		return nil
	}
	p := &predicate{method: method, site: m.table.Here()}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.predicates = slices.DeleteFunc(m.predicates, (*predicate).Picked)
	if len(m.predicates) < maxPredicates {
		m.predicates = append(m.predicates, p)
	}
	return func(c Command) bool { return p.Note(c.Kernel, match(c)) }
}

// Unmatched returns a note for each call of [Machine.Hold] or [Machine.LoseDeviceAt] whose
// predicate has matched no command, and so has tested nothing.
func (f friends) Unmatched() (notes []finding.Note) {
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	for _, p := range f.machine.predicates {
		if !p.Picked() {
			notes = append(notes, finding.Note{Text: p.method + " matched no command" + p.Seen(), Stack: p.site.Frames()})
		}
	}
	return notes
}
