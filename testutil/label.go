package testutil

import (
	"os"
	"strings"
)

// showLabels makes a traceback show the labels of its goroutine. Nothing can recover
// a panic on a goroutine that a body started, but that goroutine has inherited the
// label of its run, which says how to repeat it.
func showLabels() {
	const variable, setting = "GODEBUG", "tracebacklabels="
	if others := os.Getenv(variable); !strings.Contains(others, setting) {
		_ = os.Setenv(variable, strings.TrimPrefix(others+","+setting+"1", ",")) // The name and the value are valid.
	}
}
