package scenario

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/lazy"
)

// testscript's exec keeps all that a program prints, without limit, and its commands cannot be
// replaced. So exec and its related commands get this prefix in the copy of the script that
// testscript runs, and this file implements them.

const renamed = "bounded-"

var (
	processCommand = lazy.Regexp(`(?m)^([ \t]*(?:\[[^\]\n]*\][ \t]+)*(?:![ \t]+)?)((?:exec|stdin|wait|kill)(?:\s|#))`)
	// Only testscript's own exec can give a program a terminal.
	terminalCommand = lazy.Regexp(`(?m)^[^#\n]*\bttyin\s`)
	backgroundWord  = lazy.Regexp(`^&(?:(\w+)&)?$`)
	restoredNames   = strings.NewReplacer(renamed+"exec", "exec", renamed+"stdin", "stdin", renamed+"wait", "wait", renamed+"kill", "kill")
)

func renameProcessCommands(script []byte) []byte {
	mentions := func(word string) bool { return bytes.Contains(script, []byte(word)) }
	if !mentions("exec") || mentions("ttyin") && terminalCommand().Match(script) {
		return script
	}
	return processCommand().ReplaceAll(script, []byte("${1}"+renamed+"${2}"))
}

// process is a program that an exec line has started.
type process struct {
	// name is what wait and kill call it. It may be empty.
	name           string
	mustFail       bool
	cmd            *exec.Cmd
	stdout, stderr output
	// err is set before ended is closed.
	err   error
	ended chan struct{}
}

func (in invocation) setStdin() error {
	name := in.args[0]
	// For testscript these are no files, but what the last command printed.
	if name == "stdout" || name == "stderr" {
		in.stdin = in.ts.ReadFile(name)
		return nil
	}
	content, err := fileio.Read(in.ts.MkAbs(name), maxData)
	in.stdin = string(content)
	return err
}

// exec handles "exec PROGRAM ARG… [&|&NAME&]".
func (in invocation) exec() error {
	args, p := in.args, &process{mustFail: in.negated, ended: make(chan struct{})}
	background := backgroundWord().FindStringSubmatch(args[len(args)-1])
	if background != nil {
		args, p.name = args[:len(args)-1], background[1]
	}
	switch {
	case len(args) == 0:
		return errors.New("want a program")
	case p.name != "" && slices.ContainsFunc(in.background, func(other *process) bool { return other.name == p.name }):
		return fmt.Errorf("there is a background program called %q already", p.name)
	}
	err := in.start(p, args)
	if err != nil {
		p.err = err
		close(p.ended)
	} else if background != nil {
		in.background = append(in.background, p)
		return in.print(nil, nil)
	}
	return in.collect(p)
}

func (in invocation) start(p *process, args []string) (err error) {
	path := args[0]
	if filepath.Base(path) == path {
		path, err = in.findProgram(path)
		if err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancel(in.ctx)
	p.stdout, p.stderr = output{quota: &in.output, stop: stop}, output{quota: &in.output, stop: stop}
	p.cmd = exec.CommandContext(ctx, path, args[1:]...)
	p.cmd.Dir, p.cmd.Env = in.ts.MkAbs("."), append(in.emptyVariables(), in.environment()...)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = strings.NewReader(in.stdin), &p.stdout, &p.stderr
	in.stdin = ""
	if err := p.cmd.Start(); err != nil {
		stop()
		return err
	}
	go func() {
		defer stop()
		p.err = p.cmd.Wait()
		close(p.ended)
	}()
	return nil
}

var emptyVariable = lazy.Regexp(`(?m)^[ \t]*env[ \t](?:[^#\n]*[ \t])?(\w+=)(?:'')?(?:\s|$)`)

// emptyVariables returns the variables that the script sets to an empty value, which
// testscript does not distinguish from unset ones.
func (s *script) emptyVariables() (env []string) {
	for _, match := range emptyVariable().FindAllStringSubmatch(s.text, -1) {
		env = append(env, match[1])
	}
	return env
}

// collect waits for programs, and makes what they printed the line's output.
func (in invocation) collect(processes ...*process) (err error) {
	var stdout, stderr []byte
	for _, p := range processes {
		<-p.ended
		stdout, stderr = append(stdout, p.stdout.text.Bytes()...), append(stderr, p.stderr.text.Bytes()...)
		switch {
		case p.mustFail && p.err == nil:
			err = cmp.Or(err, errors.New("unexpected command success"))
		case !p.mustFail && p.err != nil:
			err = cmp.Or(err, fmt.Errorf("unexpected command failure: %w", p.err))
		}
	}
	if overflow := in.output.check(); overflow != nil {
		return overflow
	}
	return cmp.Or(in.print(stdout, stderr), err)
}

func (in invocation) print(stdout, stderr []byte) error {
	_, outErr := in.ts.Stdout().Write(stdout)
	_, err := in.ts.Stderr().Write(stderr)
	return errors.Join(outErr, err)
}

// inBackground returns the background program with the given name, or all of them if names is
// empty.
func (in invocation) inBackground(names []string) ([]*process, error) {
	if len(names) == 0 {
		return slices.Clone(in.background), nil
	}
	for _, p := range in.background {
		if len(names) == 1 && p.name == names[0] {
			return []*process{p}, nil
		}
	}
	return nil, fmt.Errorf("there is no background program called %q", strings.Join(names, " "))
}

// wait handles "wait [NAME]".
func (in invocation) wait() error {
	awaited, err := in.inBackground(in.args)
	if err != nil {
		return err
	}
	in.background = slices.DeleteFunc(in.background, func(p *process) bool { return slices.Contains(awaited, p) })
	return in.collect(awaited...)
}

// kill handles "kill [-INT|-KILL] [NAME]".
func (in invocation) kill() error {
	signal, names := os.Kill, in.args
	if len(names) > 0 && strings.HasPrefix(names[0], "-") {
		signal = map[string]os.Signal{"-INT": os.Interrupt, "-KILL": os.Kill}[names[0]]
		if signal == nil {
			return fmt.Errorf("want -INT or -KILL, not %s", names[0])
		}
		names = names[1:]
	}
	chosen, err := in.inBackground(names)
	for _, p := range chosen {
		err = errors.Join(err, p.cmd.Process.Signal(signal))
	}
	return err
}

// stopBackground interrupts the programs that no line has waited for, and waits for them.
func (s *script) stopBackground() {
	for _, p := range s.background {
		if p.cmd.Process.Signal(os.Interrupt) != nil {
			p.stdout.stop()
		}
	}
	for _, p := range s.background {
		<-p.ended
	}
}
