package scenario

import (
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/urmock/urmock/internal/report/junit"
)

// WriteJUnit writes results as JUnit XML, which CI services can show.
func WriteJUnit(w io.Writer, results []Result) error {
	var cases []junit.Case
	for _, r := range results {
		file := filepath.ToSlash(r.Path)
		c := junit.Case{Name: r.Name, Class: path.Dir(file), File: file, Time: junit.Seconds(r.Elapsed), Warnings: strings.Join(r.Warnings, "\n")}
		switch message := (&junit.Message{Summary: r.Message, Text: r.Log}); r.Outcome {
		case Failed:
			c.Failure = message
		case Skipped:
			c.Skipped = message
		case Passed:
		}
		cases = append(cases, c)
	}
	return junit.Write(w, cases)
}
