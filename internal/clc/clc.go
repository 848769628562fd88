// Package clc compiles OpenCL C to SPIR-V with the clang and llvm-spirv on PATH.
package clc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ErrNoTools means that clang or llvm-spirv is not on PATH.
var ErrNoTools = errors.New("compiling OpenCL C needs clang and llvm-spirv of one LLVM version on PATH: " +
	"install them (on Debian 12, apt install clang-15 llvm-spirv-15), or use a program that is SPIR-V already")

// The LLVM versions whose suffixed tools are looked for.
const oldestLLVM, newestLLVM = 14, 30

// Compiler is a pair of tools.
type Compiler struct {
	Clang, Translator string
	// CacheDir keeps compiled programs between runs. If it is empty or cannot be written, none are kept.
	CacheDir string
}

// FindCached is [Find], for a compiler that keeps its programs in the user's cache.
func FindCached() (*Compiler, error) {
	compiler, err := Find()
	if cache, noCache := os.UserCacheDir(); err == nil && noCache == nil {
		compiler.CacheDir = filepath.Join(cache, "urmock", "spirv")
	}
	return compiler, err
}

// Find looks on PATH for tools with the same suffix: none, or else the newest
// version. Failing that, it pairs the first of each.
func Find() (*Compiler, error) {
	suffixes := []string{""}
	for version := newestLLVM; version >= oldestLLVM; version-- {
		suffixes = append(suffixes, "-"+strconv.Itoa(version))
	}
	// Each miss looks into every folder on PATH, which a short program notices.
	var first Compiler
	for _, suffix := range suffixes {
		if clang := lookPath("clang" + suffix); clang != "" {
			if translator := lookPath("llvm-spirv" + suffix); translator != "" {
				return &Compiler{Clang: clang, Translator: translator}, nil
			}
			first.Clang = cmp.Or(first.Clang, clang)
		}
	}
	for _, suffix := range suffixes {
		if first.Translator = lookPath("llvm-spirv" + suffix); first.Clang != "" && first.Translator != "" {
			return &first, nil
		}
	}
	return nil, ErrNoTools
}

func lookPath(name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	return path
}

// Source is a program in OpenCL C, or in LLVM bitcode for the target spir64.
type Source struct {
	// Path names the program in messages. Its folder is searched for included files.
	Path string
	Text []byte
	// Options are clang's. The default is no optimisation, which keeps every defect of
	// the source in the program, and OpenCL C 1.2 or, if that does not compile, 3.0.
	Options []string
}

// BuildError is a tool's refusal of a program.
type BuildError struct {
	Tool string
	// Log is what the tool printed.
	Log string
}

func (e *BuildError) Error() string { return fmt.Sprintf("%s failed:\n%s", e.Tool, e.Log) }

// Compile returns the program as SPIR-V with source lines and the names and types of
// its kernels' arguments. A program that does not compile gives a [*BuildError].
func (c *Compiler) Compile(ctx context.Context, source Source) ([]byte, error) {
	module, _, err := c.CompileWithWarnings(ctx, source)
	return module, err
}

// CompileWithWarnings is [Compiler.Compile], and also returns what clang printed.
func (c *Compiler) CompileWithWarnings(ctx context.Context, source Source) (module []byte, warnings string, err error) {
	if source.isBitcode() {
		module, err = c.translate(ctx, source.Text)
		return module, "", err
	}
	standards := []string{"-cl-std=CL1.2", "-cl-std=CL3.0"}
	if source.hasOption("-cl-std=") {
		standards = standards[:1] // which the option overrides
	}
	entry := c.entry(ctx, source, standards)
	if module, warnings, ok := entry.load(); ok {
		return module, warnings, nil
	}
	var bitcode []byte
	for _, standard := range standards {
		if bitcode, warnings, err = run(ctx, c.Clang, source.input(), source.arguments(standard, "-c", "-emit-llvm")); err == nil {
			break
		}
	}
	if err != nil {
		return nil, "", err
	}
	module, err = c.translate(ctx, bitcode)
	// An included file that was saved meanwhile would leave the module under the wrong key.
	if err == nil && entry == c.entry(ctx, source, standards) {
		entry.store(module, warnings)
	}
	return module, warnings, err
}

func (s Source) isBitcode() bool { return bytes.HasPrefix(s.Text, []byte("BC\xc0\xde")) }

func (s Source) hasOption(prefix string) bool {
	return slices.ContainsFunc(s.Options, func(option string) bool { return strings.HasPrefix(option, prefix) })
}

// input returns what clang reads from standard input.
func (s Source) input() []byte {
	return append(fmt.Appendf(nil, "#line 1 %q\n", s.Path), bytes.TrimPrefix(s.Text, []byte("\ufeff"))...)
}

func (s Source) arguments(standard string, job ...string) []string {
	forLevel := []string{"-g"}
	if s.hasOption("-O") {
		// llvm-spirv aborts on the variables' locations in some optimised code, and
		// the closed form of a loop's sum can need integers of more than 64 bits.
		forLevel = []string{"-gline-tables-only", "-mllvm", "-replexitval=never"}
	}
	return slices.Concat([]string{
		"-target", "spir64", "-x", "cl", standard, "-O0", "-fdebug-compilation-dir=.",
		"-cl-kernel-arg-info", "-fno-discard-value-names", "-fgnu89-inline", "-D__OPENCL_VERSION__=300",
		"-Xclang", "-finclude-default-header", "-I", filepath.Dir(s.Path),
	}, forLevel, s.Options, job, []string{"-o", "-", "-"})
}

func run(ctx context.Context, tool string, input []byte, arguments []string) (output []byte, messages string, err error) {
	var log bytes.Buffer
	command := exec.CommandContext(ctx, tool, arguments...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &log
	output, err = command.Output()
	if _, refused := errors.AsType[*exec.ExitError](err); refused && ctx.Err() == nil {
		return nil, "", &BuildError{Tool: filepath.Base(tool), Log: cmp.Or(strings.TrimSpace(log.String()), err.Error())}
	}
	return output, log.String(), err
}
