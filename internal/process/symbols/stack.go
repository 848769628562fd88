package symbols

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/wire"
)

// ShownFrames is how much of a stack a report shows. Suppressions see all of it.
const ShownFrames = 8

// ResolveStack turns a stack's addresses into the program's own source lines, and takes
// the mark out of it. The frames of kernels have no module, and their lines already.
func (r *Resolver) ResolveStack(stack []finding.Frame) (_ []finding.Frame, mark string) {
	var all []finding.Frame
	for _, frame := range stack {
		switch frame.Module {
		case wire.MarkModule:
			mark = frame.Function
		case "":
			all = append(all, frame)
		default:
			all = append(all, r.Resolve(frame)...)
		}
	}
	return runtimes.OwnFrames(all), mark
}
