package scenario

import (
	"strings"
	"sync/atomic"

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
	functions := append(f.Variants(), f)
	before := make([]int, len(functions))
	for i, f := range functions {
		before[i] = in.open().On.Function(f).Count()
	}
	in.rules = append(in.rules, in.directive(func() string {
		if acted.Load() {
			return ""
		}
		why, instead := "there was no call to "+f.String(), ""
		for i, other := range functions {
			switch {
			case in.mock.On.Function(other).Count() == before[i]:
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
