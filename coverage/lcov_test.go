package coverage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/coverage"
)

const record = "TN:\nSF:/src/a.cl\nBRDA:2,0,0,3\nBRDA:2,0,1,0\nBRDA:5,0,0,-\nBRDA:5,0,1,-\nBRF:4\nBRH:1\nDA:2,3\nDA:5,0\nLF:2\nLH:1\nend_of_record\n"

func recorded() *coverage.Profile {
	return &coverage.Profile{Files: map[string]*coverage.File{"/src/a.cl": {Lines: map[int]*coverage.Line{
		2: {Hits: 3, Branches: [][]uint64{{3, 0}}},
		5: {Branches: [][]uint64{{0, 0}}},
	}}}}
}

func readText(t *testing.T, text string) (*coverage.Profile, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "in.info")
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	return coverage.ReadFile(name)
}

func TestWritesLcovsFormat(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "new", "out.info")
	require.NoError(t, recorded().WriteFile(name))
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, record, string(text))

	forged := &coverage.Profile{Files: map[string]*coverage.File{"a\nDA:1,1": {}}}
	assert.ErrorContains(t, forged.WriteFile(name), "line break")
}

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"CRLF":           strings.ReplaceAll(record, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(record, "\n", "\r"),
		"UTF-16":         "\xff\xfe" + strings.Join(strings.Split(record, ""), "\x00") + "\x00",
		"BOM":            "\ufeff" + record,
		"blank lines":    strings.ReplaceAll(record, "\n", "\n \n"),
		"lower case":     strings.ToLower(record),
		"no last break":  strings.TrimSpace(record),
		"lcov's own":     strings.NewReplacer("DA:2,3\n", "DA:2,3,checksum\n", "LF:", "FN:1,f\nFNDA:3,f\n# note\nLF:").Replace(record),
		"in two records": "SF:/src/a.cl\nDA:2,1\nend_of_record\n" + strings.Replace(record, "\nDA:2,3", "\nDA:2,2", 1),
	} {
		got, err := readText(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, recorded(), got, name)
	}
}

func TestRefusesBadFilesWithTheLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"mode: set\n":                             `in.info:1: "mode: set" is not a line of lcov's format`,
		"DA:1,1\n":                                "in.info:1: DA comes before the SF line",
		"SF:a\nDA:1,-1\n":                         `in.info:2: want DA:LINE,COUNT: "-1" is no whole number`,
		"SF:a\nBRDA:1,0,1\n":                      "in.info:2: want BRDA:LINE,BRANCH,WAY,COUNT: it has 3 fields",
		"SF:a\nBRDA:1,4000,0,1\n":                 "in.info:2: branch 4000, way 0 is out of range",
		"SF:a\nDA:1,1\n":                          "in.info:2: the file is cut short",
		"SF:/gone/urmock-sources/a.cl\n":          "in.info:1: keep the folder urmock-sources beside this file",
		"TN:\nSF:" + strings.Repeat("a", 1<<20+1): "in.info:2: the line is over the limit",
	} {
		_, err := readText(t, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAKernelIsNeverLaunchedOnlyIfNoShardLaunchedIt(t *testing.T) {
	t.Parallel()
	name, sum := filepath.Join(t.TempDir(), "shard.info"), new(coverage.Profile)
	for _, kernels := range []map[string]*coverage.Kernel{
		{"idle": {}, "first": {Launches: 2, WorkItems: 8}, "bare": {Launches: 1, NoDebugInfo: true}},
		{"idle": {}, "first": {}},
	} {
		require.NoError(t, (&coverage.Profile{Kernels: kernels}).WriteFile(name))
		shard, err := coverage.ReadFile(name)
		require.NoError(t, err)
		sum.Merge(shard)
	}
	assert.Contains(t, sum.Summary(), "never launched: idle\n  no line information, so compile with -O0 -g: bare\n")
	assert.EqualValues(t, 8, sum.Kernels["first"].WorkItems)
}

func TestASourceThatIsInNoFileMovesWithItsTracefile(t *testing.T) {
	t.Parallel()
	want := &coverage.Profile{Files: map[string]*coverage.File{"source-1.cl": {Text: "kernel void k() {}", Lines: map[int]*coverage.Line{1: {Hits: 1}}}}}
	written, moved := filepath.Join(t.TempDir(), "written"), filepath.Join(t.TempDir(), "moved")
	require.NoError(t, want.WriteFile(filepath.Join(written, "out.info")))
	require.NoError(t, os.Rename(written, moved))
	got, err := coverage.ReadFile(filepath.Join(moved, "out.info"))
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestJoiningFilesIsMergingProfiles(t *testing.T) {
	t.Parallel()
	counts := rapid.Uint64Range(0, 3)
	lines := rapid.Custom(func(t *rapid.T) *coverage.Line {
		return &coverage.Line{Hits: counts.Draw(t, "hits"), Branches: rapid.SliceOfN(rapid.SliceOfN(counts, 2, 4), 1, 3).Draw(t, "branches")}
	})
	files := rapid.Custom(func(t *rapid.T) *coverage.File {
		return &coverage.File{Lines: rapid.MapOf(rapid.IntRange(1, 5), lines).Draw(t, "lines")}
	})
	name := filepath.Join(t.TempDir(), "shard.info")
	rapid.Check(t, func(r *rapid.T) {
		want, joined := &coverage.Profile{Files: map[string]*coverage.File{}}, ""
		for range 3 {
			shard := &coverage.Profile{Files: rapid.MapOf(rapid.SampledFrom([]string{"a.cl", "b c,d:e.cpp"}), files).Draw(r, "files")}
			want.Merge(shard)
			require.NoError(r, shard.WriteFile(name))
			text, err := os.ReadFile(name)
			require.NoError(r, err)
			joined += string(text)
		}
		require.NoError(r, os.WriteFile(name, []byte(joined), 0o600))
		got, err := coverage.ReadFile(name)
		require.NoError(r, err)
		require.Equal(r, want, got)
	})
}

func FuzzReadFile(f *testing.F) {
	f.Add(record)
	f.Add("SF:a\nBRDA:1,3,5,-\nend_of_record")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := readText(t, text)
		name := filepath.Join(t.TempDir(), "out.info")
		if err != nil || p.WriteFile(name) != nil {
			return
		}
		again, err := coverage.ReadFile(name)
		require.NoError(t, err)
		require.Equal(t, p.Summary(), again.Summary())
	})
}
