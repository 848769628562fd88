// Describe writes the description that all generated code is made from. It needs
// the headers of an installed DPC++, and is run only to move to another release:
//
//	go run ./internal/gen/describe INCLUDE_DIR internal/gen/spec/ur.jsonl
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urmock/urmock/internal/gen/header"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: describe INCLUDE_DIR OUTPUT")
		os.Exit(2)
	}
	if err := describe(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "describe:", err)
		os.Exit(1)
	}
}

func describe(include, output string) error {
	source, errSource := os.ReadFile(filepath.Join(include, "ur_api.h"))
	funcs, errFuncs := os.ReadFile(filepath.Join(include, "ur_api_funcs.def"))
	if err := errors.Join(errSource, errFuncs); err != nil {
		return err
	}
	api, err := header.Parse(string(source), string(funcs))
	if err != nil {
		return err
	}
	description, err := api.Encode()
	if err != nil {
		return err
	}
	return os.WriteFile(output, description, 0o644)
}
