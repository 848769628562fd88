package clc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// entry is the file that holds a checksum, an [outcome] as JSON, a NUL and the
// module. It is empty if the program cannot be cached.
type entry string

// entry names the file after everything that decides the outcome: the tools, their
// arguments, the text and, if that can draw on anything else, the preprocessor's output.
func (j job) entry(expansions [][]byte) entry {
	if j.CacheDir == "" {
		return ""
	}
	key := fmt.Appendf(nil, "outcome %q %q", translatorArguments(), j.Headers)
	if j.Target != nil {
		key = fmt.Appendf(key, "%q", j.Target.Unmodelled)
	}
	for _, tool := range []string{j.Clang, j.Translator} {
		info, err := os.Stat(tool)
		if err != nil {
			return ""
		}
		key = fmt.Appendf(key, "%q %d %d", tool, info.Size(), info.ModTime().UnixNano())
	}
	for _, d := range j.dialects {
		key = fmt.Appendf(key, "%q %x", j.arguments(d), sha256.Sum256(j.input(d)))
	}
	for _, expanded := range expansions {
		key = fmt.Appendf(key, " %x", sha256.Sum256(expanded))
	}
	return entry(filepath.Join(j.CacheDir, fmt.Sprintf("%x", sha256.Sum256(key))))
}

// expandIncludes returns the preprocessor's output, or else its complaint, in each
// dialect. It returns nil for a source that is self-contained.
func (j job) expandIncludes(ctx context.Context) (expansions [][]byte, err error) {
	if j.selfContained() {
		return nil, nil
	}
	for _, d := range j.dialects {
		expanded, warnings, err := j.clang(ctx, d, "-E")
		if refusal, refused := errors.AsType[*BuildError](err); refused {
			warnings = refusal.Log
		} else if err != nil {
			return nil, err
		}
		// A #warning leaves no trace in the output. As a directive, it is no part of the code.
		expansions = append(expansions, fmt.Appendf(expanded, "\n# %q\n", warnings))
	}
	return expansions, nil
}

// stillExpandsTo reports whether no included file has been saved meanwhile, which
// would leave an outcome under the wrong key.
func (j job) stillExpandsTo(ctx context.Context, before [][]byte) bool {
	now, err := j.expandIncludes(ctx)
	return err == nil && slices.EqualFunc(before, now, bytes.Equal)
}

// selfContained reports whether the text and options are sure to be all that clang reads.
func (s Source) selfContained() bool {
	text := string(s.Text) + strings.Join(s.Options, " ")
	mentioned := func(word string) bool { return strings.Contains(text, word) }
	_, responseFile := s.option("@")
	return !responseFile && len(s.Headers) == 0 &&
		!slices.ContainsFunc([]string{"include", "import", "imacros", "embed", "__DATE__", "__TIME"}, mentioned)
}

func (e entry) load() (result outcome, ok bool) {
	data, err := os.ReadFile(string(e))
	if err != nil || len(data) < sha256.Size {
		return outcome{}, false
	}
	sum := sha256.Sum256(data[sha256.Size:])
	header, module, _ := bytes.Cut(data[sha256.Size:], []byte{0})
	result.module = module
	ok = bytes.HasPrefix(data, sum[:]) && json.Unmarshal(header, &result) == nil
	return result, ok
}

// store needs neither a lock nor an error: the checksum turns a file that is
// half written, or missing, into one more compilation.
func (e entry) store(result outcome) {
	if os.MkdirAll(filepath.Dir(string(e)), 0o700) != nil {
		return
	}
	header, _ := json.Marshal(result) // Strings and numbers always encode.
	data := slices.Concat(header, []byte{0}, result.module)
	sum := sha256.Sum256(data)
	_ = os.WriteFile(string(e), append(sum[:], data...), 0o600)
}
