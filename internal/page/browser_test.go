//go:build native

package page_test

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/page"
)

// tab is a page that is open in headless Chromium.
type tab struct {
	t   testing.TB
	ctx context.Context
	url string

	mu sync.Mutex
	// requests are the addresses that the page has asked for, and complaints its errors.
	requests, complaints []string
}

// open shows a page. The test fails if that loads anything else, or has an error.
func open(t testing.TB, p *page.Page) *tab {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, p.WriteFile(path))

	b := &tab{t: t, url: (&url.URL{Scheme: "file", Path: path}).String()}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.note), chromedp.WithAllocatorOptions(
		chromedp.ExecPath(browser), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.StartTimeout(2*time.Minute),
		// These keep the browser itself off the network.
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	))
	t.Cleanup(func() {
		cancel()
		b.mu.Lock()
		defer b.mu.Unlock()
		assert.Empty(t, b.complaints)
		assert.Subset(t, []string{b.url}, b.requests)
		assert.NotEmpty(t, b.requests, "the page's own request shows that they are seen")
	})
	b.do(chromedp.Navigate(b.url))
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			b.requests = append(b.requests, e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, e.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError {
			b.complaints = append(b.complaints, e.Entry.Text)
		}
	}
}

// settled waits until no timeline is loading, and what has changed is drawn.
const settled = `(async () => {
	const frame = () => new Promise(requestAnimationFrame);
	do await frame(); while (document.querySelector("[aria-busy=true]"));
	await frame();
	await frame();
})()`

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, append(steps, chromedp.Evaluate[chromedp.Void](settled, chromedp.EvalAwaitPromise))...))
}

func evaluate[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// search presses the slash, and types. A slash from [tab.press] would be typed too, as its
// character comes in an event of its own.
func (b *tab) search(query string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: "/", Text: "/"})
	require.NoError(b.t, err)
	b.press(query)
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// text returns what an element shows, with single spaces.
func (b *tab) text(selector string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](b, `document.querySelector(%q).innerText`, selector)), " ")
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

// view returns the ends of the part of the axis that is in view.
func (b *tab) view() (left, right float64) {
	b.t.Helper()
	ends := evaluate[[]float64](b, `document.getElementById("chart").dataset.view.split(" ").map(Number)`)
	return ends[0], ends[1]
}

// painted returns the points of the chart, in the window, that have a colour of the style sheet.
func (b *tab) painted(color string) (points [][2]float64) {
	b.t.Helper()
	return evaluate[[][2]float64](b, `(() => {
		const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect(), points = [];
		canvas.style.color = "var(--%s)";
		const wanted = getComputedStyle(canvas).color, { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		for (let y = 40; y < canvas.height; y++) for (let x = 0; x < canvas.width; x += 3) {
			const at = 4 * (y * canvas.width + x);
			if ("rgb(" + data.subarray(at, at + 3).join(", ") + ")" === wanted) points.push([box.left + x, box.top + y]);
		}
		return points;
	})()`, color)
}
