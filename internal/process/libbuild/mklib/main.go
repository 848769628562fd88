// Mklib builds liburmock.so for "make build". Run it in the module's folder.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/urmock/urmock/internal/process/libbuild"
)

func main() {
	output := flag.String("o", "liburmock.so", "the `file` to write")
	linkerFlags := flag.String("ldflags", "", "more `flags` for the linker")
	flag.Parse()
	source, noSource := os.Getwd()
	path, noPath := filepath.Abs(*output)
	err := errors.Join(noSource, noPath)
	if err == nil {
		err = libbuild.Library{Source: source, Output: path, LinkerFlags: *linkerFlags}.Build(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
}
