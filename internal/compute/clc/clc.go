// Package clc compiles OpenCL C to SPIR-V with the clang and llvm-spirv on PATH.
package clc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// Source is a program in OpenCL C, or in LLVM bitcode for the target spir64.
type Source struct {
	// Path names the program in messages. Its folder is searched for included files.
	Path string
	Text []byte
	// InMemory says that no file has the text, so the module must carry it, with the headers.
	InMemory bool
	// Headers are found before any file. Of two with one name, the first counts.
	Headers []Header
	// Options are clang's. The default is no optimisation, which keeps every defect of
	// the source in the program, and OpenCL C 1.2.
	Options []string
	// Target is the device to compile for. Without one, the source may use all that
	// the simulator can run, and is OpenCL C 3.0 if it does not compile as 1.2.
	Target *Target
}

// Header is a text that a program may include.
type Header struct{ Name, Text string }

// Program is a compiled [Source].
type Program struct {
	// Module is SPIR-V with source lines and the names and types of its kernels' arguments.
	Module   []byte
	Warnings string
	// Attributes returns each kernel's attributes as the source declares them, such as
	// "vec_type_hint(uint4) reqd_work_group_size(8,1,1)". Its first call may run clang.
	Attributes func() (map[string]string, error)
}

// BuildError is a tool's refusal of a program.
type BuildError struct {
	Tool string
	// Log is what the tool printed.
	Log string
	// Unsupported is set if the source is not at fault, and says what urmock lacks.
	Unsupported string
	// Crashed means that the tool gave no verdict, and might give one another time.
	Crashed bool
}

func (e *BuildError) Error() string { return fmt.Sprintf("%s failed:\n%s", e.Tool, e.Log) }

// Compile is [Compiler.Build] for a caller that needs only the SPIR-V.
func (c *Compiler) Compile(ctx context.Context, source Source) ([]byte, error) {
	program, err := c.Build(ctx, source)
	return program.Module, err
}

// Build compiles a program. One that does not compile gives a [*BuildError].
func (c *Compiler) Build(ctx context.Context, source Source) (Program, error) {
	if bytes.HasPrefix(source.Text, []byte("BC\xc0\xde")) {
		module, err := c.translate(ctx, source.Text)
		return Program{Module: module, Attributes: func() (map[string]string, error) { return map[string]string{}, nil }}, err
	}
	j := job{Compiler: c, Source: source, dialects: source.dialects()}
	if len(source.Headers) > 0 {
		folder, err := os.MkdirTemp("", "urmock")
		if err != nil {
			return Program{}, err
		}
		defer os.RemoveAll(folder) //nolint:errcheck // It is temporary.
		if err := writeHeaders(folder, source.Headers); err != nil {
			return Program{}, err
		}
		j.headerFolder = folder
	}
	expansions, err := j.expandIncludes(ctx)
	if err != nil {
		return Program{}, err
	}
	entry := j.entry(expansions)
	result, cached := entry.load()
	if !cached {
		result, err = j.compile(ctx)
		if err != nil {
			return Program{}, err
		}
		if entry != "" && (result.Refusal == nil || !result.Refusal.Crashed) && j.stillExpandsTo(ctx, expansions) {
			entry.store(result)
		}
	}
	if result.Refusal != nil {
		return Program{}, result.Refusal
	}
	attributes := func() (_ map[string]string, err error) {
		if expansions != nil {
			return kernelAttributes(expansions[result.Dialect]), nil
		}
		expanded, _, err := j.clang(context.WithoutCancel(ctx), j.dialects[result.Dialect], "-E")
		return kernelAttributes(expanded), err
	}
	return Program{Module: source.carriedBy(result.module), Warnings: result.Warnings, Attributes: sync.OnceValues(attributes)}, nil
}

// carriedBy adds to a module the texts that are in no file.
func (s Source) carriedBy(module []byte) []byte {
	if !s.InMemory {
		return module
	}
	files := []spirv.SourceFile{{Path: s.Path, Text: string(s.Text)}}
	for _, h := range s.Headers {
		files = append(files, spirv.SourceFile{Path: h.Name, Text: h.Text})
	}
	return spirv.WithSources(module, files...)
}

// job is the compilation of one source.
type job struct {
	*Compiler
	Source
	// dialects are tried in order.
	dialects []dialect
	// headerFolder is where the source's headers have been written, if it has any.
	headerFolder string
}

// outcome is the tools' verdict on a source. Its exported fields are cached as JSON.
type outcome struct {
	module   []byte
	Warnings string
	// Dialect is the index of the one that compiled.
	Dialect int
	Refusal *BuildError
}

// compile returns an error only if a tool could not be run.
func (j job) compile(ctx context.Context) (result outcome, err error) {
	var bitcode []byte
	for i, d := range j.dialects {
		result.Dialect = i
		bitcode, result.Warnings, err = j.clang(ctx, d, "-c", "-emit-llvm")
		if err == nil {
			break
		}
	}
	if refusal, refused := errors.AsType[*BuildError](err); refused {
		j.explain(ctx, refusal)
		return outcome{Refusal: refusal}, ctx.Err()
	}
	if err != nil {
		return outcome{}, err
	}
	result.module, err = j.translate(ctx, bitcode)
	if refusal, refused := errors.AsType[*BuildError](err); refused {
		refusal.Unsupported = "the source compiles, but " + refusal.Tool + " cannot turn it into SPIR-V"
		return outcome{Refusal: refusal}, nil
	}
	return result, err
}

// clang runs clang on the source.
func (j job) clang(ctx context.Context, d dialect, action ...string) (output []byte, messages string, err error) {
	if j.headerFolder == "" {
		return j.run(ctx, j.Clang, j.input(d), j.arguments(d, action...))
	}
	prefix := j.headerFolder + string(filepath.Separator)
	arguments := append([]string{"-I", j.headerFolder, "-ffile-prefix-map=" + prefix + "="}, j.arguments(d, action...)...)
	output, messages, err = j.run(ctx, j.Clang, j.input(d), arguments)
	// The folder is new each time, and means nothing to the reader of a log.
	if refusal, refused := errors.AsType[*BuildError](err); refused {
		refusal.Log = strings.ReplaceAll(refusal.Log, prefix, "")
	}
	if slices.Contains(action, "-E") {
		output = bytes.ReplaceAll(output, []byte(prefix), nil)
	}
	return output, strings.ReplaceAll(messages, prefix, ""), err
}

func writeHeaders(folder string, headers []Header) error {
	for _, h := range slices.Backward(headers) {
		if !filepath.IsLocal(h.Name) {
			return fmt.Errorf("the header's name %q leads out of its folder", h.Name)
		}
		path := filepath.Join(folder, h.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(h.Text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// option returns the rest of the last option that has a prefix.
func (s Source) option(prefix string) (rest string, given bool) {
	for _, option := range slices.Backward(s.Options) {
		rest, given = strings.CutPrefix(option, prefix)
		if given {
			return rest, true
		}
	}
	return "", false
}

// input returns what clang reads from standard input.
func (s Source) input(d dialect) []byte {
	return append(fmt.Appendf(nil, "%s\n#line 1 %q\n", d.prelude(), s.Path), bytes.TrimPrefix(s.Text, []byte("\ufeff"))...)
}

func (s Source) arguments(d dialect, action ...string) []string {
	forLevel := []string{"-g"}
	if _, optimised := s.option("-O"); optimised {
		// llvm-spirv aborts on the variables' locations in some optimised code, and
		// the closed form of a loop's sum can need integers of more than 64 bits.
		forLevel = []string{"-gline-tables-only", "-mllvm", "-replexitval=never"}
	}
	return slices.Concat([]string{
		"-target", "spir64", "-x", "cl", "-O0", "-fdebug-compilation-dir=.", "-fno-crash-diagnostics",
		"-cl-kernel-arg-info", "-fno-discard-value-names",
		"-Xclang", "-finclude-default-header", "-I", filepath.Dir(s.Path),
	}, d.arguments(), forLevel, s.Options, action, []string{"-o", "-", "-"})
}
