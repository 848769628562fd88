package main

import (
	"os"
	"sync"
	"unicode"

	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/launch"
)

// The controls of a VT100 that a launchLine uses.
const (
	saveCursor, restoreCursor = "\x1b7", "\x1b8"
	wrapOff, wrapOn           = "\x1b[?7l", "\x1b[?7h"
	eraseToEndOfLine          = "\x1b[K"
)

// launchLine is a [launch.Display] on standard error. It draws to the right of the cursor and puts
// the cursor back, so it spares a line that the program has begun, such as "Solving... ".
type launchLine struct {
	mu    sync.Mutex
	shown bool
}

// canShowLaunches reports whether standard error is a terminal that can move its cursor.
func canShowLaunches() bool { return onTerminal() && os.Getenv("TERM") != "dumb" }

func (l *launchLine) Show(progress launch.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shown = true
	_, _ = os.Stderr.WriteString(saveCursor + wrapOff + eraseToEndOfLine + describeProgress(progress) + wrapOn + restoreCursor)
}

func (l *launchLine) Erase() { _, _ = l.Write(nil) }

// Write writes to standard error in place of the line.
func (l *launchLine) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shown {
		l.shown = false
		_, _ = os.Stderr.WriteString(eraseToEndOfLine)
	}
	return os.Stderr.Write(text)
}

func describeProgress(p launch.Progress) string {
	const width = 16
	return drawBar(labelFor(p.Kernel), p.Done, p.Groups, width) + " work-groups"
}

// labelFor returns a kernel's name, cut to leave room for the counts. A module may put any bytes in
// a name, and a terminal would obey the controls among them.
func labelFor(symbol string) string {
	const longest = 24
	name := []rune(kernelname.Short(symbol))
	if len(name) > longest {
		name = append(name[:longest-1], '…')
	}
	for i, r := range name {
		if !unicode.IsPrint(r) {
			name[i] = unicode.ReplacementChar
		}
	}
	return string(name)
}
