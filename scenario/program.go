package scenario

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/native"
)

// runProgram handles "run [--via WAY] PROGRAM ARG…".
func (in invocation) runProgram() error {
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	via := flags.String("via", "", "")
	if err := flags.Parse(in.args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("no program to run")
	}
	path, err := in.findProgram(flags.Arg(0))
	if err != nil {
		return err
	}
	cmd := native.Command(in.open(), path, flags.Args()[1:]...)
	cmd.Via = native.Via(*via)
	stdout, stderr := output{quota: &in.output, stop: cmd.Stop}, output{quota: &in.output, stop: cmd.Stop}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = in.ts.MkAbs("."), in.environment(), &stdout, &stderr
	if in.mock.Sim != nil && friend.Of(in.mock.Sim).Config().Watchdog == scriptWatchdog {
		// Another of the program's threads may end a wait.
		cmd.Watchdog = -1
	}
	err = in.await(cmd)
	if err := in.output.check(); err != nil {
		return err
	}
	_ = in.print(tidy(stdout.text.Bytes()), tidy(stderr.text.Bytes())) // It writes to buffers.

	switch _, failed := errors.AsType[*exec.ExitError](err); {
	case in.negated && failed:
		return nil
	case in.negated && err == nil:
		return errors.New("want the program to fail, but it succeeded")
	}
	return err
}

// await runs a program for the rest of the scenario's time. It is stopped by its own
// timeout and not by the context's, so that a finding lists what was pending.
func (s *script) await(cmd *native.Cmd) error {
	deadline, _ := s.ctx.Deadline()
	cmd.Timeout = max(time.Until(deadline).Round(time.Millisecond), time.Millisecond)
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(s.ctx, func() {
		if errors.Is(s.ctx.Err(), context.Canceled) {
			cmd.Stop()
		}
	})()
	return cmd.Wait()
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

var variableName = regexp.MustCompile(`(\w+)=`)

// environment returns the script's variables. As testscript does not list them, their
// names are taken from those it began with and from the script's text.
func (in invocation) environment() []string {
	env := []string{"PWD=" + in.ts.MkAbs(".")}
	for _, match := range variableName.FindAllStringSubmatch(strings.Join(in.variables, "\n")+"\n"+in.text, -1) {
		name := match[1]
		if value := in.ts.Getenv(name); value != "" && name != "PWD" && !slices.Contains(env, name+"="+value) {
			env = append(env, name+"="+value)
		}
	}
	return env
}
