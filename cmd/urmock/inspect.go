package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/urmock/urmock/coverage"
)

// inspection has the flags with which "run", "kernel" and "test" say what their kernels did. The
// page shows coverage too, so the two share their counts.
type inspection struct {
	coverage coverageFlags
	html     htmlFlag
}

// recorder returns a new recorder, or nil if no flag needs one.
func (f *inspection) recorder() *coverage.Recorder {
	if f.coverage == (coverageFlags{}) && !f.html.isWanted() {
		return nil
	}
	return new(coverage.Recorder)
}

// keep returns an error if these flags, or one of the command's other outputs, would write over an input.
func (f *inspection) keep(input string, others ...string) error {
	return keepInput(input, append(others, f.html.file, f.coverage.file, f.coverage.counts)...)
}

// conclude writes what the flags ask for, once a command has ended with result, and returns how the
// command is to end now. One that came to no verdict leaves no files. The name of a file may be a
// pattern for the program's.
func (f *inspection) conclude(cmd *cobra.Command, recorder *coverage.Recorder, program string, result error) error {
	if recorder == nil || !isVerdict(result) {
		return result
	}
	profile := recorder.Profile()
	result = f.coverage.finish(cmd, profile, program, result)
	if !f.html.isWanted() || !isVerdict(result) {
		return result
	}
	return f.html.finish(profile, program, result)
}

// isVerdict reports whether a command has passed or failed, as opposed to meeting an error.
func isVerdict(result error) bool {
	_, failed := errors.AsType[exitStatus](result)
	return result == nil || failed
}
