package suppress_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/suppress"
)

func read(text string) ([]suppress.Rule, error) {
	return suppress.Read("file", strings.NewReader(text))
}

func TestRulesMatchByKindAndSubject(t *testing.T) {
	race := finding.Finding{Kind: finding.DataRace, Notes: []finding.Note{{
		Kernel: "main::{lambda()#1}",
		Stack:  []finding.Frame{{Function: "blas::gemm", Module: "/lib/libblas.so.3"}, {Function: "main", Module: "/bin/solver"}},
	}}}
	for line, want := range map[string]bool{
		"data-race kernel:main::{lambda()#1} # why": true,
		"* function:blas::*":                        true,
		"data-race function:main":                   true,
		"data-race library:libblas.so*":             true,
		"data-race library:/bin/*":                  true,
		"leak function:*":                           false,
		"data-race function:^gemm":                  false,
		"data-race kernel:blas::gemm":               false,
	} {
		rules, err := read(line)
		require.NoError(t, err)
		assert.Equal(t, want, rules[0].Matches(race), line)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# Ours.\nleak function:setUp\nhang kernel:Spin\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		clean, wide, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"\n  LEAK\tFunction : setUp  \n\nhang kernel:Spin",
	} {
		rules, err := read(text)
		require.NoError(t, err)
		assert.Equal(t, "[leak function:setUp hang kernel:Spin]", fmt.Sprint(rules), text)
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nlaek function:f":           `file:2: unknown kind of finding "laek"; did you mean "leak"?`,
		"leak fun:f":                  `file:1: unknown subject "fun"`,
		"leak:f":                      "file:1: want KIND",
		"leak function:":              "file:1: want KIND",
		strings.Repeat("\n", 4<<20+1): "up to 4 MiB",
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestAFileAtTheLimitIsRead(t *testing.T) {
	t.Parallel()
	rules, err := suppress.Read("full", strings.NewReader(strings.Repeat("leak kernel:"+strings.Repeat("k", 51)+"\n", 4<<20/64)))
	require.NoError(t, err)
	assert.Len(t, rules, 4<<20/64)
}

func TestAGeneratedRuleMatchesItsFindingOnceSaved(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	name := rapid.StringMatching("[a #:*^$\n\t\ufeff]{0,4}")
	rapid.Check(t, func(t *rapid.T) {
		f := finding.Finding{Kind: finding.Leak, Notes: []finding.Note{{
			Kernel: name.Draw(t, "kernel"),
			Stack:  []finding.Frame{{Function: name.Draw(t, "function"), Module: name.Draw(t, "module")}},
		}}}
		require.NoError(t, os.WriteFile(file, []byte("# no line end"), 0o666))
		require.NoError(t, suppress.Append(file, []suppress.Rule{suppress.For(f), suppress.For(f)}))
		rules, err := suppress.Load(file)
		require.NoError(t, err)
		require.Len(t, rules, 1)
		assert.True(t, rules[0].Matches(f), rules[0])
	})
}

func FuzzRead(f *testing.F) {
	f.Add("leak function:a::* # why\r\n* kernel:b")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil {
			assert.Regexp(t, "^file:", err.Error())
		}
	})
}

func TestARuleMayHoldAnyNameOfAKernelOrFunction(t *testing.T) {
	t.Parallel()
	const symbol = "_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE0_clES2_EUlvE_"
	f := finding.Finding{Kind: finding.OutOfBounds, Notes: []finding.Note{
		{Kernel: "main::lambda#2", Symbol: symbol, Stack: []finding.Frame{{Function: "fold<...>", FullFunction: "fold<Long>"}}},
	}}
	for _, line := range []string{
		"* kernel:^main::lambda#2$", "* kernel:" + symbol, "* function:^fold<Long>$",
		"* kernel:^main::{lambda(sycl::_V1::handler&)#2}::operator()(sycl::_V1::handler&) const::{lambda()#1}$",
	} {
		rules, err := suppress.Read("file", strings.NewReader(line))
		require.NoError(t, err)
		assert.True(t, rules[0].Matches(f), line)
	}
	assert.Equal(t, "out-of-bounds kernel:^main::lambda#2$", suppress.For(f).String())
	f.Notes[0].Kernel, f.Notes[0].Symbol = "", ""
	assert.Equal(t, "out-of-bounds function:^fold<Long>$", suppress.For(f).String())
}
