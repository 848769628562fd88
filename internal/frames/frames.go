// Package frames trims stacks for reports.
package frames

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
)

// OfUser returns stack without the frames of urmock itself, the Go runtime and
// package testing, and without the import paths of the functions that remain.
func OfUser(stack []finding.Frame) (shown []finding.Frame) {
	for _, frame := range stack {
		if !isPlumbing(frame) {
			frame.Function = frame.Function[strings.LastIndexByte(frame.Function, '/')+1:]
			shown = append(shown, frame)
		}
	}
	return shown
}

func isPlumbing(frame finding.Frame) bool {
	if own, ok := strings.CutPrefix(frame.Function, "github.com/urmock/urmock/"); ok {
		return !strings.HasPrefix(own, "examples/") && !strings.HasSuffix(frame.File, "_test.go")
	}
	pkg, _, _ := strings.Cut(frame.Function, ".")
	return slices.Contains([]string{"", "runtime", "testing", "testing/synctest", "reflect", "sync", "internal/sync"}, pkg)
}
