// Package frames trims stacks for reports.
package frames

import (
	"path"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
)

// OfUser returns stack without the frames of urmock itself, the Go runtime and
// package testing, and without the import paths of the functions that remain.
func OfUser(stack []finding.Frame) (shown []finding.Frame) {
	for _, frame := range stack {
		if !isPlumbing(frame) {
			_, frame.Function = path.Split(frame.Function)
			shown = append(shown, frame)
		}
	}
	return shown
}

func isPlumbing(frame finding.Frame) bool {
	if own, ok := strings.CutPrefix(frame.Function, "github.com/urmock/urmock/"); ok {
		return !strings.HasPrefix(own, "examples/") && !strings.HasSuffix(frame.File, "_test.go")
	}
	// The first dot may be that of a module's host, as in runtime.example/gpu.Run.
	folder, name := path.Split(frame.Function)
	pkg, _, _ := strings.Cut(name, ".")
	return slices.Contains([]string{"", "runtime", "testing", "testing/synctest", "reflect", "sync", "internal/sync"}, folder+pkg)
}
