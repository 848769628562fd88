package scenario

import (
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/lazy"
	"github.com/urmock/urmock/native"
)

// runProgram handles "run [FLAG…] PROGRAM ARG…".
func (in invocation) runProgram() error {
	var via, leaks, until string
	words, err := in.parseFlags(func(flags *flag.FlagSet) {
		flags.StringVar(&via, "via", "", "")
		flags.StringVar(&leaks, "leaks", "memory", "")
		flags.StringVar(&until, "until", "", "")
	})
	switch {
	case err != nil:
		return err
	case len(words) == 0:
		return errors.New("no program to run")
	case !strings.EqualFold(leaks, "memory") && !strings.EqualFold(leaks, "all"):
		return fmt.Errorf("--leaks is memory or all, not %q", leaks)
	case in.program != nil:
		return errors.New("another program is held at a mark; end it first, with continue")
	case in.negated && until != "":
		return errNegatedUntil
	}
	path, err := in.findProgram(words[0])
	if err != nil {
		return err
	}
	cmd := native.Command(in.open(), path, words[1:]...)
	cmd.Dir, cmd.Env, cmd.AllLeaks = in.ts.MkAbs("."), in.environment(), strings.EqualFold(leaks, "all")
	cmd.Via = native.Via(via)
	if in.mock.Sim != nil && friend.Of(in.mock.Sim).Config().Watchdog == scriptWatchdog {
		// Another of the program's threads may end a wait.
		cmd.Watchdog = -1
	}
	in.leaveLine()
	in.program, err = in.startProgram(cmd, until)
	if err != nil {
		return err
	}
	return in.awaitProgram(until)
}

var errNegatedUntil = errors.New(`"!" is for the line that runs the program to its end, and so does not go with --until`)

// continueProgram handles "continue [--until MARK]".
func (in invocation) continueProgram() error {
	var until string
	words, err := in.parseFlags(func(flags *flag.FlagSet) { flags.StringVar(&until, "until", "", "") })
	switch {
	case err != nil:
		return err
	case len(words) > 0:
		return fmt.Errorf("%q is not expected here; to stop at a mark, write --until %[1]s", words[0])
	case in.program == nil:
		return errors.New("no program is held at a mark; start one with run --until MARK")
	case in.negated && until != "":
		return errNegatedUntil
	}
	in.leaveLine()
	in.program.resume(until)
	return in.awaitProgram(until)
}

// awaitProgram waits until the program is held at the mark until or, if that is empty, has ended.
func (in invocation) awaitProgram(until string) error {
	p := in.program
	if p.awaitMark() {
		return nil
	}
	in.program = nil
	if err := in.output.check(); err != nil {
		return err
	}
	_ = in.print(tidy(p.stdout.text.Bytes()), tidy(p.stderr.text.Bytes())) // It writes to buffers.

	switch _, failed := errors.AsType[*exec.ExitError](p.err); {
	case until != "":
		return errors.Join(fmt.Errorf("the program ended without setting the mark %q", until), p.err)
	case in.negated && failed:
		return nil
	case in.negated && p.err == nil:
		return errors.New("want the program to fail, but it succeeded")
	}
	return p.err
}

// finishProgram ends a program that the script has left at a mark.
func (s *script) finishProgram(mustSucceed bool) error {
	p := s.program
	if p == nil {
		return nil
	}
	if !mustSucceed {
		p.cmd.Stop()
	}
	p.resume("")
	<-p.ended
	if mustSucceed && p.err != nil {
		return fmt.Errorf("after the script's last line: %w", p.err)
	}
	return nil
}

// findProgram looks for a path as for any file, and for a bare name on the script's PATH.
func (in invocation) findProgram(name string) (string, error) {
	candidates := []string{in.ts.MkAbs(name), in.path(name)}
	where := "in the archive or beside the scenario"
	if !strings.Contains(name, "/") {
		candidates, where = nil, "on PATH"
		for _, folder := range filepath.SplitList(in.ts.Getenv("PATH")) {
			candidates = append(candidates, filepath.Join(in.ts.MkAbs(folder), name))
		}
	}
	for _, candidate := range candidates {
		if path, err := filepath.Abs(candidate); err == nil {
			if _, err := exec.LookPath(path); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("there is no executable %q %s", name, where)
}

var variableName = lazy.Regexp(`(\w+)=`)

// environment returns the script's variables. As testscript does not list them, their
// names are taken from those it began with and from the script's text.
func (in invocation) environment() []string {
	env := []string{"PWD=" + in.ts.MkAbs(".")}
	for _, match := range variableName().FindAllStringSubmatch(strings.Join(in.variables, "\n")+"\n"+in.text, -1) {
		name := match[1]
		if value := in.ts.Getenv(name); value != "" && name != "PWD" && !slices.Contains(env, name+"="+value) {
			env = append(env, name+"="+value)
		}
	}
	return env
}
