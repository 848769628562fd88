package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/ur"
)

// Summary is the totals of a trace.
type Summary struct {
	Calls map[ur.Function]Total
	// Commands has an entry for each kernel's name, and for each other kind of command.
	Commands map[string]Total
	// Annotations counts the ITT events.
	Annotations int
	// End is the virtual time, in nanoseconds, at which the last command ended.
	End uint64
}

// Total is the sum of some calls or commands. Calls have no bytes and take no time.
type Total struct {
	Count, Failed      int
	Bytes, Nanoseconds uint64
}

func (t Total) plus(other Total) Total {
	return Total{t.Count + other.Count, t.Failed + other.Failed, t.Bytes + other.Bytes, t.Nanoseconds + other.Nanoseconds}
}

// Summarize adds up the records. With an error, it returns the totals before it.
func Summarize(records Records) (*Summary, error) {
	s := &Summary{Calls: map[ur.Function]Total{}, Commands: map[string]Total{}}
	return s, each(records, s.add)
}

func (s *Summary) add(r *Record) error {
	one := Total{Count: 1}
	if r.Result != ur.Success {
		one.Failed = 1
	}
	switch r.Kind {
	case KindCall:
		s.Calls[r.Function] = s.Calls[r.Function].plus(one)
	case KindCommand:
		c := r.Command
		one.Bytes, one.Nanoseconds = c.Bytes, c.End-c.Start
		title := c.title()
		s.Commands[title], s.End = s.Commands[title].plus(one), max(s.End, c.End)
	case KindITT:
		s.Annotations++
	default:
	}
	return nil
}

// String returns the totals as tables, the most frequent first.
func (s *Summary) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) } // A Builder cannot fail.

	var all Total
	row("CALL\tCOUNT\tFAILED")
	for _, f := range byCount(s.Calls) {
		all = all.plus(s.Calls[f])
		row("%v\t%d\t%d", f, s.Calls[f].Count, s.Calls[f].Failed)
	}
	row("total\t%d\t%d", all.Count, all.Failed)
	if len(s.Commands) > 0 {
		row("\nCOMMAND\tCOUNT\tFAILED\tBYTES\tVIRTUAL NS")
		for _, title := range byCount(s.Commands) {
			t := s.Commands[title]
			row("%s\t%d\t%d\t%d\t%d", token(kernelname.Short(title)), t.Count, t.Failed, t.Bytes, t.Nanoseconds)
		}
		row("\nThe last command ended at %d ns.", s.End)
	}
	if s.Annotations > 0 {
		row("ITT events: %d", s.Annotations)
	}
	_ = table.Flush()
	return text.String()
}

func byCount[K cmp.Ordered](totals map[K]Total) []K {
	return slices.SortedFunc(maps.Keys(totals), func(a, b K) int {
		return cmp.Or(cmp.Compare(totals[b].Count, totals[a].Count), cmp.Compare(a, b))
	})
}
