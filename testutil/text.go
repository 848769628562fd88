package testutil

import (
	"fmt"
	"strings"

	"github.com/urmock/urmock/finding"
)

func describe(findings []finding.Finding) string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = f.Error()
	}
	return strings.Join(lines, "\n")
}

func indented(frames []finding.Frame) string {
	var text strings.Builder
	for _, frame := range frames {
		text.WriteString("\n        " + frame.String())
	}
	return text.String()
}

// listing puts each item on an indented line, and leaves out the middle of a long list.
func listing[T any](items []T, show func(T) string) string {
	const atEachEnd = 10
	var text strings.Builder
	for i, item := range items {
		if i < atEachEnd || i >= len(items)-atEachEnd {
			text.WriteString("\n    " + show(item))
		} else if i == atEachEnd {
			fmt.Fprintf(&text, "\n    ... %d more ...", len(items)-2*atEachEnd)
		}
	}
	return text.String()
}
