package capture_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// sample is the file of a launch with device, shared and partly uninitialised memory.
func sample(t require.TestingT) string {
	r := newRig(t, "sum")
	r.run("sum", 1, r.put(r.fresh(8), ints(0)), list(3, r.put(r.shared(16), node(7, ur.Ptr{}))))
	return r.file.String()
}

func TestAFileMayBeSavedInOtherWays(t *testing.T) {
	t.Parallel()
	clean := sample(t)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"a BOM":           "\uFEFF" + clean,
		"UTF-16":          got(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"blank lines":     "\n" + strings.ReplaceAll(clean, "\n", " \n\n\t"),
		"a comment":       "# It fails since Monday.\n" + clean,
		"no last newline": strings.TrimSpace(clean),
		"capitals":        replace(t, clean, `"kind":"device"`, `"Kind":"DEVICE"`),
	} {
		assert.True(t, capture.Recognize([]byte(text)[:capture.SniffSize]), name)
		p := playText(text)
		assert.True(t, p.Compared, name)
		assert.Empty(t, p.Differences, name)
		assert.Equal(t, ints(21), p.bytes("usm#1")[:4], name)
	}
	assert.False(t, capture.Recognize([]byte("{kernels}/scale.cl scale 1 1 1")))
}

func TestABadFileGetsAnErrorWithItsLine(t *testing.T) {
	t.Parallel()
	clean := sample(t)
	for _, c := range []struct{ pattern, replacement, want string }{
		{`"version":1`, `"version":2`, "the capture is of version 2"},
		{`urmock capture`, `urmock trace`, "want the first line that 'urmock run --capture' writes"},
		{`"binary":"(.{40})....`, `"binary":"${1}AAAA`, "the data is damaged"},
		{`"data":".*`, `"data":"eA`, "damaged or cut short"},
		{`\{"origin"`, `{"origami"`, "want one record of a known kind"},
		{`"block":\{"owner":1`, `"block":{"owner":9`, "there is no owner 9 before this line"},
		{`"kind":"device"`, `"kind":"devise"`, `did you mean "device"?`},
		{`"kind":"device","address":"\w+"`, `"kind":"device","address":"0x10"`, "no device block can start at 0x10"},
		{`("kind":"host".*"size"):16`, `$1:4294967297`, "over the limit of 4294967296 bytes"},
		{`("kind":"device".*"size"):8`, `$1:18446744073709551615`, "over the limit"},
		{`"count":1`, `"count":2`, "the pages are not those of the block"},
		{`"count":1`, `"count":16777217`, "over the limit"},
		{`"origins":\[1\]`, `"origins":[]`, "the marks of uninitialised bytes do not fit"},
		{`"symbol":"sum"`, `"symbol":"product"`, `the module has no kernel "product"`},
		{`"symbol":"sum"`, `"symbol":"count"`, "the kernel has 1 parameters, and the launch 2 arguments"},
		{`"symbol":"sum"`, `"symbol":"copy"`, `argument 1: the parameter is of the kind "pointer", not "value"`},
		{`"bytes":"03`, `"bytes":"`, "the parameter has 16 bytes, not 15"},
		{`"kind":"value"`, `"kind":"local","size":1073741825`, "the local arguments are over the limit of 1073741824 bytes"},
		{`"dims":1`, `"dims":4`, "want 1 to 3 dimensions"},
		{`"globalSize":\[1`, `"globalSize":[8589934593`, "over the limit of 8589934592 work-items"},
		{`"localSize":\[1`, `"localSize":[0`, "each size must be above 0"},
		{`"subGroupSize":\d+`, `"subGroupSize":0`, "want a sub-group size"},
	} {
		pattern := regexp.MustCompile(c.pattern)
		at := pattern.FindStringSubmatchIndex(clean)
		require.NotNil(t, at, c.pattern)
		text := string(pattern.ExpandString([]byte(clean[:at[0]]), c.replacement, clean, at)) + clean[at[1]:]
		_, err := capture.Read("c.sim", strings.NewReader(text))
		assert.ErrorContains(t, err, fmt.Sprintf("c.sim:%d: ", 1+strings.Count(clean[:at[0]], "\n")), c.replacement)
		assert.ErrorContains(t, err, c.want)
	}

	start, _, _ := strings.Cut(clean, `{"launch"`)
	_, err := capture.Read("c.sim", strings.NewReader(start))
	assert.ErrorContains(t, err, "it has been cut short")
	_, err = capture.Read("c.sim", strings.NewReader(clean+clean))
	assert.ErrorContains(t, err, "want the end of the file after the result")
	_, err = capture.Read("c.sim", io.MultiReader(strings.NewReader(start), endless{}))
	assert.ErrorContains(t, err, "the line is over the limit")
}

// endless is a line that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// seeds returns the start that files of all kinds of record share, and the rest of each. The start has
// the module, for which package spirv has tests of its own.
func seeds(t require.TestingT) (start string, rests []string) {
	for choice, program := range map[string]func(*rig){
		"sum": func(r *rig) {
			r.run("sum", 1, r.put(r.fresh(8), ints(0)), list(3, r.put(r.shared(16), node(7, ur.Ptr{}))))
		},
		"reverse": func(r *rig) { r.run("reverse", 2, r.ints(1, 2), urmock.LocalMemory(8)) },
		"count":   func(r *rig) { r.run("count", 1, r.fresh(4)) },
		"sample":  sampleAnImage,
		"add":     func(r *rig) { r.run("add", 2, r.virtual(2<<20), ints(1)) },
		"copy": func(r *rig) {
			slab := r.fresh(64)
			r.ok(r.USMMarkAllocatedExt(slab, 8))
			r.run("copy", 2, slab, slab)
		},
	} {
		r := newRig(t, choice)
		program(r)
		lines := strings.SplitAfter(r.file.String(), "\n")
		start = lines[0] + lines[1]
		rests = append(rests, withoutNotes(lines[2:]))
	}
	slices.Sort(rests)
	return start, rests
}

// refuseOrRun checks that a file gets an error with its name, or else runs to a verdict.
func refuseOrRun(t require.TestingT, text string) {
	r, err := capture.Read("c.sim", strings.NewReader(text))
	if err != nil {
		assert.Regexp(t, `^c\.sim:`, err.Error())
		return
	}
	if r.Launch.Items() <= 1<<10 && r.Launch.GroupSize() <= 1<<10 {
		r.Launch.StepBudget = 10_000
		assert.NotPanics(t, func() { play(r) })
	}
}

func FuzzRead(f *testing.F) {
	start, rests := seeds(f)
	for _, rest := range rests {
		f.Add(rest)
	}
	f.Fuzz(func(t *testing.T, rest string) { refuseOrRun(t, start+rest) })
}

// Changing bytes at random seldom leaves valid JSON, so this changes whole values.
func TestAFileWithOtherValuesIsRefusedOrRuns(t *testing.T) {
	t.Parallel()
	start, rests := seeds(t)
	kinds := map[*regexp.Regexp][]string{
		regexp.MustCompile(`[:,\[](\d+)`):        {"0", "1", "2", "3", "7", "255", "16384", "1048577", "17592186044416", "9223372036854775807", "18446744073709551615"},
		regexp.MustCompile(`"(0x\w+)"`):          {"0x0", "0x1001", "0xd0000200000000", "0xd0000600000001", "0x8000000000000000", "0x9000000000000000", "0xffffffffffffffff"},
		regexp.MustCompile(`"kind":"([a-z ]+)"`): {"device", "host", "reserved", "unset", "value", "pointer", "local memory", "image", "sampler"},
		regexp.MustCompile(`"block":\{()`):       {`"freed":true,`, `"wrapped":true,`, `"written":"00",`, `"noAtomics":"no",`},
	}
	patterns := slices.SortedFunc(maps.Keys(kinds), func(a, b *regexp.Regexp) int { return strings.Compare(a.String(), b.String()) })
	rapid.Check(t, func(t *rapid.T) {
		rest := rests[rapid.IntRange(0, len(rests)-1).Draw(t, "seed")]
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			pattern := patterns[rapid.IntRange(0, len(patterns)-1).Draw(t, "kind")]
			at := rapid.SampledFrom(pattern.FindAllStringSubmatchIndex(rest, -1)).Draw(t, "place")
			rest = rest[:at[2]] + rapid.SampledFrom(kinds[pattern]).Draw(t, "value") + rest[at[3]:]
		}
		refuseOrRun(t, start+rest)
	})
}

// withoutNotes joins lines without their long stacks, which would take most of the mutations.
func withoutNotes(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		var record map[string]map[string]json.RawMessage
		if json.Unmarshal([]byte(line), &record) == nil {
			for _, fields := range record {
				delete(fields, "notes")
				delete(fields, "findings")
			}
			line = string(got(json.Marshal(record))) + "\n"
		}
		text.WriteString(line)
	}
	return text.String()
}
