package htmlreport_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/testutil/htmlreport"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestAFindingAtTheEndOfATestGivesAPage(t *testing.T) {
	folder, test := filepath.Join(t.TempDir(), "reports"), &fakeTest{name: "TestSolver/../a:b"}
	leak(urmock.New(test, htmlreport.OnFailure(test, folder)))
	test.end()

	path := filepath.Join(folder, "TestSolver,..,a%3Ab.html")
	assert.Contains(t, test.log.String(), "the test's page is "+path)
	assert.Contains(t, read(t, path), "<title>failed: TestSolver/../a:b")
	assert.Contains(t, read(t, path), "// This line leaks.")
}

func TestATestThatPassesWritesAPageOnlyIfAsked(t *testing.T) {
	folder, test := t.TempDir(), &fakeTest{name: "TestSolver"}
	leak(urmock.New(test, urmock.WithLevel(urmock.Warn, finding.Leak),
		htmlreport.OnFailure(test, filepath.Join(folder, "failed")), htmlreport.Always(test, folder)))
	test.end()
	assert.NoDirExists(t, filepath.Join(folder, "failed"))
	assert.Contains(t, read(t, filepath.Join(folder, "TestSolver.html")), "passed</span> 1 warning")
}

func TestThePageOfAFailedAssertionHasEachMockAndItsKernels(t *testing.T) {
	folder, test := t.TempDir(), &fakeTest{name: strings.Repeat("Long", 100)}
	option := htmlreport.OnFailure(test, folder)
	for range 2 {
		f := urmock.FixtureOn(urmock.New(test, option))
		k := f.LoadKernel([]byte(read(t, "../../cmd/urmock/testdata/kernel/chatter.spv")), "chatter")
		require.NoError(t, f.EnqueueKernelLaunch(f.Queue, k, nil, []int{1}, nil, nil, []ur.Event{}, nil))
	}
	test.Errorf("26 is not 36")
	test.end()

	pages, err := filepath.Glob(filepath.Join(folder, "Long*.html"))
	require.NoError(t, err)
	require.Len(t, pages, 1)
	assert.Regexp(t, `(?s)No finding failed the test.*>mock 1<.*>mock 2<.*chatter.*</th><td>2</td>`, read(t, pages[0]))
}

func TestAPageThatCannotBeWrittenFailsTheTest(t *testing.T) {
	file, test := filepath.Join(t.TempDir(), "file"), &fakeTest{name: "TestSolver"}
	require.NoError(t, os.WriteFile(file, nil, 0o666))
	urmock.New(test, htmlreport.Always(test, file))
	test.end()
	assert.True(t, test.failed)
	assert.Contains(t, test.log.String(), "htmlreport: ")
}
