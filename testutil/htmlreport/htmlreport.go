// Package htmlreport has a Go test write the page that "urmock run --html" writes: the verdict, each
// finding beside its source lines, a timeline of calls and commands, and the kernels' coverage.
//
//	m := urmock.NewFixture(t, htmlreport.OnFailure(t, "reports"))
//
// It is a package of its own so that other tests need not compile the page. See docs/html.md.
package htmlreport

import (
	"fmt"
	"hash/crc32"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/urmock/urmock/internal/page"
	"github.com/urmock/urmock/urmock"
)

// TB is the part of [testing.TB] that this package uses.
type TB interface {
	urmock.TB
	Name() string
	Failed() bool
	Skipped() bool
}

// OnFailure returns an option that records each mock that is made with it. If t has failed when it
// ends, a page that is named after it is written to folder, and its path is logged. An error in
// writing fails t.
//
// Give the same option to all of a test's mocks, and they share the page.
func OnFailure(t TB, folder string) urmock.Option {
	t.Helper()
	return record(t, folder, t.Failed)
}

// Always is [OnFailure], but writes the page however the test ends.
func Always(t TB, folder string) urmock.Option {
	t.Helper()
	return record(t, folder, func() bool { return true })
}

func record(t TB, folder string, wanted func() bool) urmock.Option {
	t.Helper()
	// The test may change its working directory.
	path, err := filepath.Abs(filepath.Join(folder, fileName(t.Name())))
	recorder := new(page.Recorder)
	// The mocks are made later, so their cleanups run first, and have failed the test by then.
	t.Cleanup(func() {
		t.Helper()
		if !wanted() {
			return
		}
		if err == nil {
			err = newPage(t, recorder).WriteFile(path)
		}
		if err != nil {
			t.Errorf("htmlreport: %v", err)
			return
		}
		t.Logf("urmock: the test's page is %s", path)
	})
	return recorder.Option()
}

func newPage(t TB, recorder *page.Recorder) *page.Page {
	result := page.Result{Name: t.Name(), Outcome: page.Passed}
	recorder.Finish(&result)
	switch {
	case t.Failed():
		result.Outcome = page.Failed
		if result.Failures() == 0 {
			result.Summary = "No finding failed the test; see its log"
		}
	case t.Skipped():
		result.Outcome = page.Skipped
		result.DropLeaks()
	}
	return &page.Page{Title: t.Name(), Results: []page.Result{result}, Coverage: recorder.Coverage()}
}

// fileName returns a name that every system allows, and that no other test has.
func fileName(test string) string {
	const longest = 200
	// An escaped name has no comma, so one can stand for the slash before a subtest.
	name := strings.ReplaceAll(url.QueryEscape(test), "%2F", ",")
	if len(name) > longest {
		name = fmt.Sprintf("%s-%08x", name[:longest], crc32.ChecksumIEEE([]byte(test)))
	}
	return name + ".html"
}
