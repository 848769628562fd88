package testutil_test

import (
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// printer stands in for a *testing.T. It prints the lines that are not indented.
type printer struct{}

func (printer) Cleanup(func()) {}
func (printer) Helper()        {}
func (printer) Name() string   { return "TestExample" }

func (p printer) Errorf(format string, args ...any) { p.Logf(format, args...) }

func (printer) Logf(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...) + "\n") {
		if !strings.HasPrefix(line, " ") && line != "\n" {
			fmt.Print(line)
		}
	}
}

func ExampleSweepFaults() {
	var t printer
	testutil.SweepFaults(t, func(m *urmock.Mock) error {
		adapters, err := m.AdapterGet()
		if err != nil {
			return err
		}
		_, _ = m.PlatformGet(adapters[0])
		return m.AdapterRelease(adapters[0])
	})
	// Output:
	// when call 1 to urPlatformGet fails:
	// urmock: swallowed-error: the body returned nil although urPlatformGet failed; if that is right, pass testutil.Tolerate(ur.FunctionPlatformGet, ur.ErrDeviceLost)
	// to rerun only this case:
	// urmock: injected 2 of 2 faults
}

func ExampleExploreSchedules() {
	var t printer
	threeIndependentCopies := markers(make([][]int, 3), func([]int) error { return nil })
	testutil.ExploreSchedules(t, threeIndependentCopies, testutil.WithMock(kernels))
	// Output:
	// urmock: ran every order, in 7 runs
}

func ExampleSpy_Assert() {
	var t printer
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
	var t printer
	first, second := testutil.New(t), testutil.New(t)
	_, _ = first.AdapterGet()
	_, _ = second.AdapterGet()

	fmt.Println(cmp.Equal(first.Calls(), second.Calls(), testutil.CmpOptions()))
	// Output: true
}
