package testutil

import (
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
