package trace_test

import (
	"encoding/json"
	"io"
	"os"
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

func TestACutTraceOpensUpToTheCut(t *testing.T) {
	whole := fixtureText()
	all := must(printed(read(whole)))
	for cut := len(header); cut < len(whole)-1; cut += 41 {
		text, err := printed(read(whole[:cut] + "  "))
		require.ErrorIs(t, err, trace.ErrTruncated, "cut at %d", cut)
		require.True(t, strings.HasPrefix(all, text))
		require.Equal(t, strings.Count(whole[:cut+1], "\n")-1, strings.Count(text, "\n"))
	}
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
		header + header:                                      "a second trace",
		header + end + header:                                "t.jsonl:3: more follows the end",
		header + `{"itt":` + strings.Repeat("[", 1<<15):      "depth",
	} {
		_, err := printed(read(text))
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, trace.ErrTruncated)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	_, err := printed(trace.Read("t.jsonl", endless{}))
	assert.EqualError(t, err, "t.jsonl:1: the line is longer than 64 MiB")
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
