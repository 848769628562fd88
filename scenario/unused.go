package scenario

import (
	"strings"
	"sync/atomic"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
)

// directive is a line that acts on later ones: a rule, an answer or a hold. One that never
// acts lets a scenario pass without testing what it was written for.
type directive struct {
	line string
	// whyUnused returns nothing if the line has acted.
	whyUnused func() string
}

func (in invocation) directive(whyUnused func() string) directive {
	return directive{in.name + " " + strings.Join(in.args, " "), whyUnused}
}

// expectCall notes a line that sets acted when it acts on a call to f.
func (in invocation) expectCall(f ur.Function, acted *atomic.Bool) {
	functions := append(successor.Alternatives(f), f)
	points, before := make([]*callbacks.Point[ur.Params], len(functions)), make([]int, len(functions))
	for i, other := range functions {
		points[i] = in.open().On.Function(other)
		if other != f {
			points[i] = callbacks.Explicit(points[i])
		}
		before[i] = points[i].Count()
	}
	in.rules = append(in.rules, in.directive(func() string {
		if acted.Load() {
			return ""
		}
		why, instead := "there was no call to "+f.String(), ""
		for i, other := range functions {
			switch {
			case points[i].Count() == before[i]:
			case other == f:
				why = "it acted on none of the calls to " + f.String()
			default:
				instead += "; " + other.String() + " was called instead"
			}
		}
		return why + instead
	}))
}

// warnOfUnused warns of each directive that never acted, and clears the list.
func (s *script) warnOfUnused(directives *[]directive) {
	for _, d := range *directives {
		if why := d.whyUnused(); why != "" {
			s.warnings = append(s.warnings, `"`+d.line+`" did nothing: `+why)
		}
	}
	*directives = nil
}
