package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// writeReport saves what write writes, and makes the file's folder if need be.
func writeReport(name string, write func(io.Writer) error) error {
	var report bytes.Buffer
	if err := write(&report); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, report.Bytes(), 0o666)
}
