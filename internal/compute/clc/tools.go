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
	// Run starts the tools. Nil means package os/exec.
	Run Runner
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
		first.Translator = lookPath("llvm-spirv" + suffix)
		if first.Clang != "" && first.Translator != "" {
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

// Runner runs a command line to its end, with input as its standard input. It returns
// what the tool printed, and its exit status or, if a signal ended it, -1.
type Runner func(command []string, input []byte) (stdout, stderr []byte, status int, err error)

// run returns a tool's output and messages, or a [*BuildError] if it failed.
func (c *Compiler) run(ctx context.Context, tool string, input []byte, arguments []string) (output []byte, messages string, err error) {
	runner := c.Run
	if runner == nil {
		runner = execRunner(ctx)
	}
	output, log, status, err := runner(append([]string{tool}, arguments...), input)
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		return nil, "", fmt.Errorf("running %s: %w", tool, err)
	}
	if status == 0 {
		return output, string(log), nil
	}
	// Statuses from here on are those of LLVM's fatal errors, the dynamic loader and shells.
	const firstAbnormalStatus = 64
	refusal := &BuildError{Tool: filepath.Base(tool), Log: strings.TrimSpace(string(log)), Crashed: status < 0 || status >= firstAbnormalStatus}
	refusal.Log = cmp.Or(refusal.Log, fmt.Sprintf("it ended with status %d and no message", status))
	return nil, "", refusal
}

func execRunner(ctx context.Context) Runner {
	return func(line []string, input []byte) ([]byte, []byte, int, error) {
		var log bytes.Buffer
		command := exec.CommandContext(ctx, line[0], line[1:]...)
		command.Stdin, command.Stderr = bytes.NewReader(input), &log
		output, err := command.Output()
		if exit, failed := errors.AsType[*exec.ExitError](err); failed {
			return nil, log.Bytes(), exit.ExitCode(), nil
		}
		return output, log.Bytes(), 0, err
	}
}
