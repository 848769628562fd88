//go:build native

package page_test

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheKeyboardLeadsFromAFindingThroughTheTimeline(t *testing.T) {
	b := open(t, pageOf(recorded("", race("paint"))))
	for range 20 {
		if evaluate[string](b, `document.activeElement.textContent`) == "USM_MEMCPY on queue#2" {
			break
		}
		b.press(kb.Tab)
	}
	b.press(kb.Enter)
	assert.Regexp(t, `^USM_MEMCPY command 3 Finding 1: data-race races with paint on queue#1 at .* `+
		`waits for USM_FILL on queue#1 at 2 µs enqueued by urEnqueueUSMMemcpy .* reads \[usm#1\[64\]\]`, b.text("#details"))

	b.press(kb.ArrowUp + kb.Home)
	assert.Equal(t, "USM_FILL on queue#1", b.text("#spoken"))
	b.press(kb.ArrowRight)
	assert.Equal(t, "paint on queue#1", b.text("#spoken"))
	assert.Contains(t, b.text("#list [aria-selected=true]"), "paint")
	b.press(kb.ArrowUp + kb.Home)
	assert.Regexp(t, `^urEnqueueUSMFill host call .* enqueues USM_FILL on queue#1 .* Size 64 .* → Event event#1`, b.text("#details"))

	b.press("0")
	first, last := b.view()
	b.press("ww")
	left, right := b.view()
	assert.InDelta(t, (last-first)/4, right-left, 1)
	b.press("d")
	panned, _ := b.view()
	assert.Greater(t, panned, left)

	b.search("EVENT#1")
	assert.Equal(t, "4 matches", b.text("#matches"))
	b.press(kb.Enter)
	assert.Equal(t, "USM_FILL on queue#1", b.text("#spoken"))
	b.press(kb.Escape)
	assert.Equal(t, 8, b.count("#list [role=option]"))

	// The details lead back to the finding.
	b.press(kb.ArrowRight + kb.Enter + kb.Tab + kb.Enter)
	assert.Equal(t, "#finding-1", evaluate[string](b, `location.hash`))
}

func TestThePointerSelectsZoomsAndPans(t *testing.T) {
	b := open(t, pageOf(recorded("", race("paint"))))
	b.click(`nav [href="#timeline"]`)
	assert.NotEmpty(t, b.painted("bad"), "the race is marked")
	fill := b.painted("transfer")[0]
	x, y := fill[0]+20, fill[1]+5
	b.do(chromedp.MouseClickXY(x, y))
	assert.Equal(t, "USM_FILL on queue#1", b.text("#spoken"))

	first, last := b.view()
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x, y, func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, -100 },
		chromedp.ButtonModifiers(chromedp.ModifierCtrl)))
	left, right := b.view()
	assert.Less(t, right-left, last-first)
	b.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft), chromedp.MouseEvent(chromedp.MouseMoved, x-50, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, x-50, y, chromedp.ButtonLeft))
	panned, _ := b.view()
	assert.Greater(t, panned, left)

	b.click(`[data-key="0"]`)
	b.click(`[data-axis=order]`)
	launch := b.painted("kernel")[0]
	b.do(chromedp.MouseClickXY(launch[0]+20, launch[1]+5))
	assert.Equal(t, "paint on queue#1", b.text("#spoken"))
}

func TestTheThemeFollowsTheSystemAndTheButton(t *testing.T) {
	b := open(t, pageOf(recorded("", race("paint"))))
	isDark := func() (page, chart bool) {
		return evaluate[bool](b, `parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128`),
			evaluate[bool](b, `document.querySelector("canvas").getContext("2d").getImageData(1, 1, 1, 1).data[0] < 128`)
	}
	expect := func(want bool) {
		t.Helper()
		page, chart := isDark()
		assert.Equal(t, [2]bool{want, want}, [2]bool{page, chart})
	}
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		require.NoError(t, err)
		b.do()
		expect(scheme == "dark")
	}
	b.click("#theme")
	expect(false)
}

func TestNamesAndSourceStayText(t *testing.T) {
	b := open(t, hostilePage(t))
	for _, selector := range []string{"header code", ".result b", ".log", "#finding-2 .message", "#finding-2 .meant code", "#details h3", "#list", ".work tbody th", ".source code"} {
		assert.Contains(t, evaluate[string](b, `document.querySelector(%q).textContent`, selector), hostile, selector)
	}
	assert.Contains(t, evaluate[string](b, `document.title`), hostile)
	b.search(hostile)
	assert.Equal(t, "2 matches", b.text("#matches"), "the mark and the kernel")
	assert.Zero(t, b.count("img"))
	assert.False(t, evaluate[bool](b, `"planted" in window`))
}

func TestEachResultHasItsOwnTimeline(t *testing.T) {
	b := open(t, pageOf(recorded("fine", manyCommands(4)), recorded("racy", race("paint"))))
	assert.Equal(t, "5 calls, 3 commands", b.text("#totals"))
	b.click("#results > details:last-child > summary")
	b.click(".plain button")
	assert.Equal(t, "9 calls, 4 commands", b.text("#totals"))
	assert.Empty(t, b.painted("bad"))
	assert.Contains(t, b.text("#details"), "20 µs USM_FILL × 4")
	b.click("#finding-1 [data-item]")
	assert.Equal(t, "5 calls, 3 commands", b.text("#totals"))
	assert.Equal(t, "paint on queue#1", b.text("#spoken"))
}

func TestAHundredThousandCommandsCostNoMoreToDrawThanFitOnTheScreen(t *testing.T) {
	b := open(t, pageOf(recorded("", manyCommands(100_000))))
	assert.Equal(t, "200,001 calls, 100,000 commands", b.text("#totals"))
	assert.Less(t, b.count("*"), 300)

	evaluate[chromedp.Void](b, `{
		const { prototype } = CanvasRenderingContext2D, { fillRect } = prototype;
		prototype.fillRect = function (...box) { window.boxes++; fillRect.apply(this, box); };
		window.boxes = 0;
	}`)
	b.do(chromedp.Focus(chromedp.CSS("#chart")))
	b.press("0")
	assert.Greater(t, evaluate[int](b, `boxes`), 1000)
	assert.Less(t, evaluate[int](b, `boxes`), 10_000)

	b.press(kb.ArrowRight + kb.End + "f")
	assert.Regexp(t, `^USM_FILL command 99999 `, b.text("#details"))
	b.search("event#5000")
	assert.Equal(t, "4 matches", b.text("#matches"), "event#50000 is another event")
}

// BenchmarkLargePage gives the processor time that the page's thread takes with 100,000 commands.
func BenchmarkLargePage(b *testing.B) {
	tab := open(b, pageOf(recorded("small", manyCommands(1)), recorded("large", manyCommands(100_000))))
	_, err := chromedp.Call(tab.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	require.NoError(b, err)
	busy := func() (total time.Duration) {
		result, err := chromedp.Call(tab.ctx, performance.GetMetrics, struct{}{})
		require.NoError(b, err)
		for _, metric := range result.Metrics {
			if metric.Name == "ThreadTime" {
				total = time.Duration(metric.Value * float64(time.Second))
			}
		}
		return total
	}
	spent := map[string]time.Duration{}
	measure := func(name string, act func()) {
		before := busy()
		act()
		spent[name] += busy() - before
	}
	for b.Loop() {
		tab.click(`[data-timeline="0"]`)
		measure("load", func() { tab.click(`[data-timeline="1"]`) })
		measure("select", func() { tab.press(kb.ArrowRight) })
		measure("zoom", func() { tab.press("w") })
		tab.search("")
		measure("search", func() { tab.press("7") })
		tab.press(kb.Escape)
	}
	for name, total := range spent {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), name+"-ms")
	}
}
