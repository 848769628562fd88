package htmlreport_test

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urmock/urmock/testutil/htmlreport"
	"github.com/urmock/urmock/urmock"
)

func ExampleOnFailure() {
	t := &fakeTest{name: "TestSolver"} // In a test, this is its *testing.T.
	folder, _ := os.MkdirTemp("", "reports")
	defer os.RemoveAll(folder) //nolint:errcheck // It is only a temporary folder.

	leak(urmock.New(t, htmlreport.OnFailure(t, folder)))
	t.end()

	pages, _ := os.ReadDir(folder)
	fmt.Println(pages[0].Name())
	// Output: TestSolver.html
}

// fakeTest is a test that may fail without failing the real one.
type fakeTest struct {
	name     string
	failed   bool
	log      strings.Builder
	cleanups []func()
}

func (t *fakeTest) Name() string                    { return t.name }
func (t *fakeTest) Failed() bool                    { return t.failed }
func (*fakeTest) Skipped() bool                     { return false }
func (*fakeTest) Helper()                           {}
func (t *fakeTest) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }
func (t *fakeTest) Logf(format string, args ...any) { fmt.Fprintf(&t.log, format+"\n", args...) }

func (t *fakeTest) Errorf(format string, args ...any) {
	t.failed = true
	t.Logf(format, args...)
}

func (t *fakeTest) end() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

func leak(m *urmock.Mock) {
	f := urmock.FixtureOn(m)
	_, _ = f.USMHostAlloc(f.Context, nil, 0, 8) // This line leaks.
}
