package symbols

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/wire"
)

// Shown returns the part of a resolved stack that a report shows. Suppressions see all of it.
func Shown(stack []finding.Frame) []finding.Frame {
	const shownFrames = 8
	stack = runtimes.WithoutInterpreter(runtimes.TestFrames(stack))
	return stack[:min(len(stack), shownFrames)]
}

// ResolveStack turns a stack's addresses into the program's own source lines, and takes
// the mark out of it. The frames of kernels, which have no module, and of Python have their lines already.
func (r *Resolver) ResolveStack(stack []finding.Frame) (_ []finding.Frame, mark string) {
	var all []finding.Frame
	for _, frame := range stack {
		switch frame.Module {
		case wire.MarkModule:
			mark = frame.Function
		case "", runtimes.PythonModule:
			all = append(all, frame)
		default:
			all = append(all, r.Resolve(frame)...)
		}
	}
	return runtimes.OwnFrames(all), mark
}
