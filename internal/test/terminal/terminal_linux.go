// Package terminal runs a command on a pseudo-terminal, for tests of what it shows there.
package terminal

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Session is a command that has been started.
type Session struct {
	t        testing.TB
	cmd      *exec.Cmd
	terminal *os.File
	received []byte
}

// Start starts cmd with a terminal for each of its standard streams that is not set.
func Start(t testing.TB, cmd *exec.Cmd) *Session {
	t.Helper()
	return start(t, cmd, nil, nil)
}

// StartInWindow is [Start] for a terminal that has a size, and that sends cmd the signals which are typed.
func StartInWindow(t testing.TB, cmd *exec.Cmd) *Session {
	t.Helper()
	return start(t, cmd, &pty.Winsize{Rows: 24, Cols: 120}, &syscall.SysProcAttr{Setsid: true, Setctty: true})
}

func start(t testing.TB, cmd *exec.Cmd, size *pty.Winsize, attributes *syscall.SysProcAttr) *Session {
	t.Helper()
	cmd.Env = append(cmd.Environ(), "TERM=xterm")
	terminal, err := pty.StartWithAttrs(cmd, size, attributes)
	require.NoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return &Session{t: t, cmd: cmd, terminal: terminal}
}

// Type sends keys to the terminal.
func (s *Session) Type(keys string) {
	s.t.Helper()
	_, err := s.terminal.WriteString(keys)
	require.NoError(s.t, err)
}

// Await returns once what the command has sent to the terminal matches a pattern.
func (s *Session) Await(pattern string) {
	s.t.Helper()
	chunk := make([]byte, 4096)
	for wanted := regexp.MustCompile(pattern); !wanted.Match(s.received); {
		n, err := s.terminal.Read(chunk)
		require.NoError(s.t, err, "%q has no %q", s.received, pattern)
		s.received = append(s.received, chunk[:n]...)
	}
}

// Wait returns all that the command has sent to the terminal, once it has ended, and its error.
func (s *Session) Wait() (string, error) {
	rest, _ := io.ReadAll(s.terminal) // Linux gives an error when the other end is closed.
	return string(s.received) + string(rest), s.cmd.Wait()
}
