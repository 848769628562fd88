package clc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// entry is the file that holds a checksum, the warnings, a NUL and the compiled
// program. It is empty if the program cannot be cached.
type entry string

// entry names the file after everything that decides the program: the tools, their
// arguments, the text and, if that can draw on anything else, the preprocessor's output.
func (c *Compiler) entry(ctx context.Context, source Source, standards []string) entry {
	if c.CacheDir == "" {
		return ""
	}
	key := fmt.Appendf(nil, "with warnings %q %q", translatorArguments(), source.input())
	for _, tool := range []string{c.Clang, c.Translator} {
		info, err := os.Stat(tool)
		if err != nil {
			return ""
		}
		key = fmt.Appendf(key, "%q %d %d", tool, info.Size(), info.ModTime().UnixNano())
	}
	for _, standard := range standards {
		key = fmt.Appendf(key, "%q", source.arguments(standard))
		if source.selfContained() {
			continue
		}
		// A text may be valid under only one standard, so a failure is part of the key.
		expanded, _, err := run(ctx, c.Clang, source.input(), source.arguments(standard, "-E"))
		key = fmt.Appendf(key, "%q %v", expanded, err)
	}
	return entry(filepath.Join(c.CacheDir, fmt.Sprintf("%x", sha256.Sum256(key))))
}

// selfContained reports whether the text and options are sure to be all that clang reads.
func (s Source) selfContained() bool {
	text := string(s.Text) + strings.Join(s.Options, " ")
	mentioned := func(word string) bool { return strings.Contains(text, word) }
	return !s.hasOption("@") &&
		!slices.ContainsFunc([]string{"include", "import", "imacros", "embed", "__DATE__", "__TIME"}, mentioned)
}

func (e entry) load() (module []byte, warnings string, ok bool) {
	data, err := os.ReadFile(string(e))
	if err != nil || len(data) < sha256.Size {
		return nil, "", false
	}
	sum := sha256.Sum256(data[sha256.Size:])
	text, module, _ := bytes.Cut(data[sha256.Size:], []byte{0})
	return module, string(text), bytes.HasPrefix(data, sum[:])
}

// store needs neither a lock nor an error: the checksum turns a file that is
// half written, or missing, into one more compilation.
func (e entry) store(module []byte, warnings string) {
	if e == "" || os.MkdirAll(filepath.Dir(string(e)), 0o700) != nil {
		return
	}
	data := slices.Concat([]byte(strings.ReplaceAll(warnings, "\x00", "")), []byte{0}, module)
	sum := sha256.Sum256(data)
	_ = os.WriteFile(string(e), append(sum[:], data...), 0o600)
}
