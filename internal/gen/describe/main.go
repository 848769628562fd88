// Describe writes one of the descriptions that all generated code is made from. It needs
// the API's headers, and is run only to move to another release:
//
//	go run ./internal/gen/describe ur|ze|opencl INCLUDE_DIR internal/gen/spec/NAME.jsonl
package main

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/urmock/urmock/internal/gen/header"
	"github.com/urmock/urmock/internal/gen/spec"
)

type reader func(include fs.FS) (*spec.API, error)

var readers = map[string]reader{"ur": header.UR, "ze": header.LevelZero, "opencl": header.OpenCL}

func main() {
	if len(os.Args) != 4 || readers[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: describe ur|ze|opencl INCLUDE_DIR OUTPUT")
		os.Exit(2)
	}
	if err := describe(readers[os.Args[1]], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, "describe:", err)
		os.Exit(1)
	}
}

func describe(read reader, include, output string) error {
	api, err := read(os.DirFS(include))
	if err != nil {
		return err
	}
	description, err := api.Encode()
	if err != nil {
		return err
	}
	return os.WriteFile(output, description, 0o644)
}
