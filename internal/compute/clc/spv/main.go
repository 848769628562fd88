// Command spv compiles each OpenCL C file that it is given into a .spv beside it.
// It makes the fixtures that let tests run without a compiler.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"

	"github.com/urmock/urmock/internal/compute/clc"
)

func main() {
	options := flag.String("options", "", "clang's `options`")
	flag.Parse()
	for _, path := range flag.Args() {
		if err := compile(path, strings.Fields(*options)); err != nil {
			log.Fatal(err)
		}
	}
}

func compile(path string, options []string) error {
	compiler, err := clc.Find()
	if err != nil {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	module, err := compiler.Compile(context.Background(), clc.Source{Path: path, Text: text, Options: options})
	if err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(path, ".cl")+".spv", module, 0o644)
}
