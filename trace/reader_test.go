package trace_test

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/urmock/urmock/trace"
)

func fixtureText() string { return string(must(os.ReadFile(fixture))) }

func TestVersion1StaysReadable(t *testing.T) {
	assert.Equal(t, string(must(os.ReadFile("testdata/version1.txt"))), must(printed(trace.Open(fixture))))
}

// The names of entry points and their parameters are part of the format.
func TestEveryCallOfVersion1StaysReadable(t *testing.T) {
	assert.Len(t, must(trace.Summarize(trace.Open("testdata/version1-calls.jsonl"))).Calls, 211)
}

func TestATraceReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := fixtureText()
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"blank lines":      "\n" + strings.ReplaceAll(clean, "\n", " \n\n\t"),
		"no final newline": strings.TrimSpace(clean),
		"spaces":           strings.NewReplacer(`":`, `" : `, `,"`, ` , "`).Replace(clean),
	} {
		assert.Equal(t, must(printed(read(clean))), must(printed(read(text))), name)
		assert.Empty(t, changes(t, clean, text), name)
	}
}

func TestATraceCutAtAnyByteOpensUpToTheCut(t *testing.T) {
	lines := slices.Collect(strings.Lines(fixtureText()))
	lines = slices.Insert(lines, 1, `{"call":"urProgramBuild","in":{"Options":"-Dπ=\"\u00e9\\"}}`+"\n")
	for _, line := range lines[1:] {
		for cut := range len(line) - 1 {
			// A mapped file is left with spaces, and a loss of power may leave zeros.
			rest := []string{"", "   ", "\x00\x00", "\n"}[cut%4]
			text, err := printed(read(header + flush(1) + line[:cut] + rest))
			require.ErrorIs(t, err, trace.ErrTruncated, "%q", line[:cut])
			require.Equal(t, "urQueueFlush(Queue: queue#1)\n", text)
		}
	}
	for cut := 1; cut <= len(header); cut++ {
		_, err := printed(read(header[:cut]))
		require.ErrorIs(t, err, trace.ErrTruncated, "%q", header[:cut])
	}
	_, err := printed(read(header + `        "Queue":"queue#1"}   `))
	assert.EqualError(t, err, "t.jsonl:2: the trace is truncated in this line", "a line's bytes land in any order")
}

func TestBadInputIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "t.jsonl:1: the file is empty",
		"hello":                                 "t.jsonl:1: not a trace",
		`{"call":"urQueueFlush"}`:               "t.jsonl:1: not a trace",
		`{"format":"urmock-trace"}`:             `"version": want a whole number`,
		`{"format":"urmock-trace","version":2}`: "newer format: it has version 2, and this urmock reads up to 1",
		header + `{"call":"urQueueFlash"}`:      "urQueueFlush",
		header + `{"call":3}`:                   `t.jsonl:2: "call": want a name`,
		header + `{"call":"urQueueFlush","Error":"UNKNOWN"}`: `"Error": version 1 has no such key`,
		header + `{"call":"urQueueFlush","in":[]}`:           `"in": want an object`,
		header + "\n" + `{"command":1,"after":[-1]}`:         `t.jsonl:3: "after": want a whole number, not "-1"`,
		header + `{"command":1,"start":2,"end":1}`:           "ends before it starts",
		header + `{"out":{"Queu":1},"call":"urQueueCreate"}`: `did you mean "Queue"`,
		header + `{"other":1}`:                               "none of the keys",
		header + `{"call":` + "\n" + end:                     "t.jsonl:2: want one JSON object on each line",
		strings.ReplaceAll(header+end, "\n", "\r"):           "lines end in CR alone",
		header + header:            "a second trace",
		header + end + header:      "t.jsonl:3: more follows the end",
		strings.Repeat("[", 1<<20): "not a trace",
	} {
		_, err := printed(read(text))
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, trace.ErrTruncated)
	}
}

func TestTheLimitOnNesting(t *testing.T) {
	nested := func(levels int) error {
		inner := strings.Repeat("[", levels-1) + `"\"` + strings.Repeat("[", 100) + `"` + strings.Repeat("]", levels-1)
		_, err := printed(read(header + `{"itt":` + inner + "}\n" + end))
		return err
	}
	assert.NoError(t, nested(32))
	assert.EqualError(t, nested(33), "t.jsonl:2: the line is nested more than 32 deep")
}

func TestTheLimitOnALine(t *testing.T) {
	const record = `{"itt":"wi_start"}` + "\n"
	padded := func(size int) error {
		_, err := trace.Summarize(trace.Read("t.jsonl", io.MultiReader(
			strings.NewReader(header), bytes.NewReader(bytes.Repeat([]byte{' '}, size-len(record))), strings.NewReader(record+end))))
		return err
	}
	assert.NoError(t, padded(64<<20))
	assert.EqualError(t, padded(64<<20+1), "t.jsonl:2: the line is longer than 64 MiB")
}

func FuzzRead(f *testing.F) {
	for line := range strings.Lines(fixtureText()) {
		f.Add(header + line + end)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := printed(read(text))
		assert.False(t, strings.ContainsFunc(lines, func(r rune) bool { return r < ' ' && r != '\n' }))

		var copied, timeline strings.Builder
		assert.Equal(t, err == nil, trace.Copy(&copied, read(text)) == nil)
		again, _ := printed(read(copied.String()))
		assert.Equal(t, lines, again)
		assert.Equal(t, err == nil, trace.WriteChrome(&timeline, read(text)) == nil)
		assert.True(t, json.Valid([]byte(timeline.String())))
		assert.Equal(t, err == nil, trace.WriteDOT(io.Discard, read(text)) == nil)
	})
}
