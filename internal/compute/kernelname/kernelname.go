// Package kernelname gives a kernel the name that reports show, lets users pick a kernel by any
// of its names, and tells them when what they wrote picked none.
package kernelname

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/internal/client/cxxname"
)

// Short returns the name that reports show for a kernel's symbol. Several kernels may have
// the same, as when a runtime splits one of the program's in two.
func Short(symbol string) string { return cxxname.Kernel(symbol) }

// All returns the names that a user may give for a kernel, the most exact first: its symbol, the
// compiler's spelling of that, and its [Short] name.
func All(symbol string) []string { return []string{symbol, cxxname.FullKernel(symbol), Short(symbol)} }

// Matches reports whether name is one of [All] the names of a kernel.
func Matches(name, symbol string) bool { return name == symbol || slices.Contains(All(symbol), name) }

// Find returns the index of the symbol that name fits most exactly, or -1 if it fits none.
func Find(name string, symbols []string) int {
	best, bestRank := -1, 0
	for i, symbol := range symbols {
		if rank := slices.Index(All(symbol), name); rank >= 0 && (best < 0 || rank < bestRank) {
			best, bestRank = i, rank
		}
	}
	return best
}

// listed is how many of the kernels that a predicate passed over are named.
const listed = 8

// Tally follows a predicate's answers. The zero value is ready for concurrent use.
type Tally struct {
	mu      sync.Mutex
	picked  bool
	symbols []string
}

// Note takes an answer, and returns it. The symbol is empty if it was not about a kernel.
func (t *Tally) Note(symbol string, picked bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.picked = t.picked || picked
	if symbol != "" && len(t.symbols) <= listed && !slices.Contains(t.symbols, symbol) {
		t.symbols = append(t.symbols, symbol)
	}
	return picked
}

// Picked reports whether any answer was yes.
func (t *Tally) Picked() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.picked
}

// Seen returns a remark in brackets on the kernels that were asked about, with a space
// before it, or nothing if there were none.
func (t *Tally) Seen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var names []string
	for _, symbol := range t.symbols {
		names = append(names, fmt.Sprintf("%q", Short(symbol)))
	}
	if len(names) == 0 {
		return ""
	}
	if len(names) > listed {
		names[listed] = "others"
	}
	return " (the kernels were " + strings.Join(names, ", ") + ")"
}
