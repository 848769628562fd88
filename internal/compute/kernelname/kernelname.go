// Package kernelname lets users name a kernel as reports do, and tells them when what they
// wrote picked none.
package kernelname

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// Matches reports whether name is a kernel's symbol, or the name that reports show for it.
func Matches(name, symbol string) bool { return name == symbol || name == spirv.Demangle(symbol) }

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
		names = append(names, fmt.Sprintf("%q", spirv.Demangle(symbol)))
	}
	if len(names) == 0 {
		return ""
	}
	if len(names) > listed {
		names[listed] = "others"
	}
	return " (the kernels were " + strings.Join(names, ", ") + ")"
}
