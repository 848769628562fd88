package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// drawBar returns a line such as "testing  50% |██  | (1/2)", whose bar is width cells long. The
// libraries for this import a web server or templates, which would slow each start of the command.
func drawBar(what string, done, total uint64, width int) string {
	share := min(float64(done)/float64(max(total, 1)), 1)
	filled := int(share * float64(width))
	return fmt.Sprintf("%s %3d%% |%s%s| (%d/%d)", what, int(100*share), strings.Repeat("█", filled), strings.Repeat(" ", width-filled), done, total)
}

// progressBar is a bar on standard error, which shows only on a terminal.
type progressBar struct {
	what    string
	total   int
	began   time.Time
	visible bool
	// cells is the length of what is on the screen.
	cells int
}

func newProgressBar(total int, what string) *progressBar {
	return &progressBar{what: what, total: total, began: time.Now(), visible: onTerminal()}
}

// set draws the bar with the time spent and the time left, or clears it once all is done.
func (b *progressBar) set(done int) {
	if done >= b.total {
		b.clear()
		return
	}
	const width = 32
	spent := time.Since(b.began)
	left := spent / time.Duration(max(done, 1)) * time.Duration(b.total-done)
	b.show(fmt.Sprintf("%s [%v:%v]", drawBar(b.what, uint64(done), uint64(b.total), width), spent.Round(time.Second), left.Round(time.Second)))
}

// clear makes way for other text, until the next call of set.
func (b *progressBar) clear() { b.show("") }

// show uses only spaces and returns, which every terminal knows.
func (b *progressBar) show(line string) {
	if b.visible {
		_, _ = fmt.Fprintf(os.Stderr, "\r%*s\r%s", b.cells, "", line) // A bar that cannot be drawn harms nothing.
		b.cells = len([]rune(line))
	}
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }
