package cxxname_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
)

// kernels returns the records of a file that has, for kernels that DPC++ compiled, a line each
// with the short name, the full name and the symbol.
func kernels(tb testing.TB) (records [][]string) {
	tb.Helper()
	text, err := os.ReadFile("testdata/kernels.txt")
	require.NoError(tb, err)
	for record := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n\n") {
		records = append(records, strings.Split(record, "\n"))
	}
	return records
}

func TestKernelsHaveTheirAuthorsNamesAndKeepTheirFullOnes(t *testing.T) {
	t.Parallel()
	for _, names := range kernels(t) {
		assert.Equal(t, names[0], cxxname.Kernel(names[2]))
		assert.Equal(t, names[1], cxxname.FullKernel(names[2]))
	}
}

func TestShorten(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("Argument", 10)
	for name, want := range map[string]string{
		"saxpy":                                  "saxpy",
		"app.(*Queue).Submit[...]":               "app.(*Queue).Submit[...]",
		"app::operator<<":                        "app::operator<<",
		"app::Less::operator<":                   "app::Less::operator<",
		"app::Handle::operator->":                "app::Handle::operator->",
		"app::Grid::operator[]":                  "app::Grid::operator[]",
		"app::name[abi:cxx11]":                   "app::name",
		"operator()<sycl::_V1::item<1, true> >":  "operator()",
		"app::Tile<(app::Layout)1, int const*>":  "app::Tile<1, int const*>",
		"app::Outer<app::Inner<" + long + "> >":  "app::Outer<app::Inner<...>>",
		"main::{lambda(auto:1&)#2}::operator()":  "main::lambda(auto&)#2",
		"f(int)::{lambda()#1}::operator()::Name": "f::lambda()#1::Name",
	} {
		assert.Equal(t, want, cxxname.Shorten(name))
	}
}

func TestAKernelsStackHasOnlyTheUsersFrames(t *testing.T) {
	t.Parallel()
	const symbol, spelled = "_ZTSZ4mainEUlvE_", "main::{lambda()#1}"
	type stack = []finding.Frame
	own, specialized := finding.Frame{Function: "operator()", File: "app.cpp", Line: 3}, finding.Frame{Function: "std::swap", File: "app.cpp", Line: 1}
	assert.Equal(t, stack{specialized, own}, cxxname.KernelFrames(stack{
		{Function: "__devicelib_assert_fail"},
		{Function: "min", File: "/usr/include/c++/12/bits/stl_algobase.h"},
		specialized,
		{Function: "fetch_add", File: "/opt/include/sycl/atomic_ref.hpp"},
		own,
		{Function: spelled, File: "/opt/include/sycl/handler.hpp"},
	}, symbol))
	assert.Equal(t, stack{{Function: "main::lambda()#1", FullFunction: spelled + "::operator()"}}, cxxname.KernelFrames(stack{
		{Function: "sycl::_V1::vec<int, 4>::load"}, {Function: spelled + "::operator()"}, {Function: spelled},
	}, symbol))
}

func FuzzNames(f *testing.F) {
	for _, names := range kernels(f) {
		f.Add(names[1])
		f.Add(names[2])
	}
	f.Fuzz(func(t *testing.T, name string) {
		cxxname.FullKernel(name)
		if short := cxxname.Kernel(name); !strings.ContainsAny(name, ":>_") {
			assert.Equal(t, name, short)
		}
	})
}
