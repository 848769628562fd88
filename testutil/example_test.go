package testutil_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
)

func ExampleSpy_Assert() {
	t := new(testing.T) // In a test, this is its own.
	m := testutil.New(t)
	adapters, _ := m.AdapterGet()
	mark := m.Mark()
	_, _ = m.PlatformGet(adapters[0])

	fmt.Println(m.Assert(t).Times(1, ur.FunctionPlatformGet, testutil.Field("Adapter", adapters[0])))
	fmt.Println(m.Assert(t).Since(mark).NotCalled(ur.FunctionAdapterGet))
	fmt.Println(m.CallsSince(mark))
	// Output:
	// true
	// true
	// [urPlatformGet(Adapter: adapter#1) = Platforms: [platform#1]]
}

func ExampleCmpOptions() {
	t := new(testing.T) // In a test, this is its own.
	first, second := testutil.New(t), testutil.New(t)
	_, _ = first.AdapterGet()
	_, _ = second.AdapterGet()

	fmt.Println(cmp.Equal(first.Calls(), second.Calls(), testutil.CmpOptions()))
	// Output: true
}
