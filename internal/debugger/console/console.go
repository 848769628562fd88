// Package console reads the debugger's commands: from a terminal, with line editing, history and
// completion, or else from a pipe or a file.
package console

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/urmock/urmock/internal/support/plaintext"
)

const (
	prompt = "(urmock) "
	// maxLine limits a command that does not come through the editor.
	maxLine = 1 << 20
)

// Console is standard input and output, as a debugger uses them.
type Console struct {
	// editor is nil unless both are a terminal. That is in the editor's mode only during a prompt.
	editor          *liner.State
	editing, normal liner.ModeApplier
	// typed is set if the input is a terminal, and lines reads it if the editor does not.
	typed bool
	lines *bufio.Scanner
	last  string

	mu     sync.Mutex
	closed bool
}

// Open returns the console, on which Tab completes the given words.
func Open(words []string) *Console {
	c := &Console{typed: term.IsTerminal(int(os.Stdin.Fd())), lines: plaintext.NewScanner(input(), maxLine)}
	normal, err := liner.TerminalMode()
	// The editor would show nothing of what is typed on a terminal that has no width.
	if width, _, noSize := term.GetSize(int(os.Stdout.Fd())); err != nil || noSize != nil || width == 0 || !liner.TerminalSupported() {
		return c
	}
	c.editor, c.normal = liner.NewLiner(), normal
	c.editing, _ = liner.TerminalMode() // It has just worked.
	_ = c.normal.ApplyMode()
	c.editor.SetCtrlCAborts(true)
	c.editor.SetTabCompletionStyle(liner.TabPrints)
	c.editor.SetCompleter(func(start string) (fitting []string) {
		for _, word := range words {
			if strings.HasPrefix(word, start) {
				fitting = append(fitting, word+" ")
			}
		}
		return fitting
	})
	return c
}

// input decodes only a script in a file. The decoder waits for three bytes, and at the other end
// of a pipe someone may be waiting for the answer to a command of two.
func input() io.Reader {
	if info, err := os.Stdin.Stat(); err == nil && info.Mode().IsRegular() {
		return plaintext.NewReader(os.Stdin)
	}
	return os.Stdin
}

// Close leaves the terminal as it was, even while another goroutine is at the prompt.
func (c *Console) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.editor != nil {
		_ = c.editor.Close()
	}
}

// Print writes text. A reader that has gone away is no reason to stop.
func (c *Console) Print(text string) { _, _ = os.Stdout.WriteString(text) }

// ReadLine returns the next command, and false at the end of the input. On a terminal, an empty line
// repeats the last command. Elsewhere empty lines are skipped, and commands are echoed.
func (c *Console) ReadLine() (string, bool) {
	for {
		line, err := c.read()
		line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
		case errors.Is(err, bufio.ErrTooLong):
			c.Print(fmt.Sprintf("A command may have up to %d bytes, so no more of the input is read.\n", maxLine))
			return "", false
		case line == "" && err != nil:
			if c.typed {
				c.Print("\n")
			}
			return "", false
		case c.typed:
			return c.remember(line), true
		case line != "" && line[0] != '#':
			c.Print(prompt + printable(line) + "\n")
			return line, true
		}
	}
}

func printable(line string) string {
	if strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
		return strconv.Quote(line)
	}
	return line
}

func (c *Console) remember(line string) string {
	if line == "" {
		return c.last
	}
	if c.editor != nil {
		c.editor.AppendHistory(line)
	}
	c.last = line
	return line
}

func (c *Console) read() (string, error) {
	if c.editor == nil {
		if c.typed {
			c.Print(prompt)
		}
		if c.lines.Scan() {
			return c.lines.Text(), nil
		}
		return "", cmp.Or(c.lines.Err(), io.EOF)
	}
	if !c.setMode(c.editing) {
		return "", io.EOF
	}
	defer c.setMode(c.normal)
	return c.editor.Prompt(prompt)
}

// setMode reports whether the console is still open.
func (c *Console) setMode(mode liner.ModeApplier) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.closed && mode.ApplyMode() == nil
}
