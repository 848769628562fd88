// Describe writes the descriptions that all generated code is made from. It needs the API's
// headers, and is run only to move to another release, or to add a revision of UR:
//
//	go run ./internal/gen/describe opencl INCLUDE_DIR internal/gen/spec/opencl.jsonl
//	go run ./internal/gen/describe ze LOADER_CHECKOUT internal/gen/spec/ze.jsonl
//	go run ./internal/gen/describe -name NAME -date DATE ur INCLUDE_DIR internal/gen/spec/ur.jsonl
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/urmock/urmock/internal/gen/header"
	"github.com/urmock/urmock/internal/gen/spec"
)

type reader func(include fs.FS) (*spec.API, error)

var readers = map[string]reader{"ur": header.UR, "ze": header.LevelZero, "opencl": header.OpenCL}

var (
	name     = flag.String("name", "", "the release or commit that a revision of UR is")
	date     = flag.String("date", "", "the revision's date, as in 2025-08-05")
	unlisted = flag.String("unlisted-before", "", "the entry point before which the loader has a slot that its headers leave out")
)

func main() {
	flag.Parse()
	if flag.NArg() != 3 || readers[flag.Arg(0)] == nil {
		fmt.Fprintln(os.Stderr, "usage: describe [flags] ur|ze|opencl INCLUDE_DIR OUTPUT")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := describe(flag.Arg(0), flag.Arg(1), flag.Arg(2)); err != nil {
		fmt.Fprintln(os.Stderr, "describe:", err)
		os.Exit(1)
	}
}

func describe(which, include, output string) error {
	api, err := readers[which](os.DirFS(include))
	if err != nil {
		return err
	}
	if which == "ur" {
		return addRevision(api, output)
	}
	description, err := api.Encode()
	if err != nil {
		return err
	}
	return os.WriteFile(output, description, 0o644)
}

func addRevision(api *spec.API, output string) error {
	if _, err := time.Parse(time.DateOnly, *date); err != nil || *name == "" {
		return errors.New("a revision of UR needs a -name, and a -date such as 2025-08-05")
	}
	if *unlisted != "" {
		if err := insertUnlistedSlot(api, *unlisted); err != nil {
			return err
		}
	}
	description, err := os.ReadFile(output)
	if err != nil {
		return err
	}
	known, err := spec.ParseRevisions(description)
	if err != nil {
		return err
	}
	addition, err := (&spec.Revision{API: api, Name: *name, Date: *date}).Encode(known)
	if err != nil {
		return err
	}
	return os.WriteFile(output, append(description, addition...), 0o644)
}

func insertUnlistedSlot(api *spec.API, before string) error {
	for i, table := range api.Tables {
		if slot := slices.Index(table.Slots, before); slot >= 0 {
			api.Tables[i].Slots = slices.Insert(table.Slots, slot, "")
			return nil
		}
	}
	return fmt.Errorf("%s is in no table", before)
}
