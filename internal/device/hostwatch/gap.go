package hostwatch

// Gap names some of the host's accesses that could have raced with a command unnoticed. The names
// are those of a run's report.
type Gap string

// The gaps in the watch.
const (
	// PartialPages are reads of memory that shares a page with other data, on a system that has no
	// hardware watchpoints to give.
	PartialPages Gap = "partial-pages"
	// SomeCommands are accesses under commands that the [Budget] did not cover, or not in full.
	SomeCommands Gap = "some-commands"
	// LongQueues are accesses under commands that were pending together with too many others.
	LongQueues Gap = "long-queues"
	// Signals are accesses under a command that may signal to the host, and under earlier ones.
	Signals Gap = "signalling-commands"
)

// Explanation completes a sentence whose subject is the program.
func (g Gap) Explanation() string {
	switch g {
	case PartialPages:
		return "had no hardware watchpoints, as in a container or a debugger, so an early read of a result that shares a page with other data would go unreported"
	case SomeCommands:
		return "repeated commands too often for all to be watched in full, so a missing wait for a late one may go unreported"
	case LongQueues:
		return "had too many commands pending at once for all to be watched, so a missing wait for one of them would go unreported"
	case Signals:
		return "had a command that may signal to the host, so a missing wait for that or an earlier one would go unreported"
	}
	return "had accesses that were not watched"
}
