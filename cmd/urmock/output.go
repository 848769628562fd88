package main

import (
	"fmt"
	"os"
)

// keepInput returns an error if a file that is to be written is one that the command reads.
func keepInput(input string, outputs ...string) error {
	read, err := os.Stat(input)
	if err != nil || !read.Mode().IsRegular() {
		return nil //nolint:nilerr // There is nothing to lose.
	}
	for _, output := range outputs {
		if written, err := os.Stat(output); err == nil && os.SameFile(read, written) {
			return fmt.Errorf("%s is an input, so it cannot also be an output", output)
		}
	}
	return nil
}
