package testutil_test

import (
	"fmt"
	"strings"

	"github.com/urmock/urmock/testutil"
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

// The body drops the error of PlatformGet, which the sweep finds by failing each call in turn.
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
