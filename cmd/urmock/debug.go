package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/urmock/urmock/internal/debugger"
	"github.com/urmock/urmock/internal/debugger/console"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/process/launcher"
)

func defineDebug(flags *pflag.FlagSet, on *bool) {
	flags.BoolVar(on, "debug", false, "stop at the first kernel, and take a debugger's commands from standard input; see docs/debugger.md")
}

// errQuit ends a run whose debugger has been told to quit.
var errQuit = errors.New("the user has quit")

// runConsole is a [launcher.Console].
type runConsole struct {
	*console.Console
	cancel context.CancelCauseFunc
}

func (c runConsole) Quit() { c.cancel(errQuit) }

// debugRun sets up a run for the debugger. It returns the run's context, and what to call afterwards.
func debugRun(ctx context.Context, config *launcher.Config) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c := runConsole{console.Open(debugger.CommandNames()), cancel}
	config.Console = c
	return ctx, func() {
		c.Close()
		cancel(nil)
	}
}

// kernelConsole is the [debugger.Console] of a debugger in this process.
type kernelConsole struct {
	*console.Console
	session    *debugger.Session
	interrupts chan os.Signal
}

func newKernelDebugger() launch.Debugger {
	c := new(kernelConsole)
	c.session = debugger.New(c)
	c.session.OnlyLaunch = true
	return c.session
}

func (c *kernelConsole) Begin() {
	c.Console, c.interrupts = console.Open(debugger.CommandNames()), make(chan os.Signal, 1)
	signal.Notify(c.interrupts, os.Interrupt)
	go func(interrupts <-chan os.Signal) {
		for range interrupts {
			c.session.Interrupt()
		}
	}(c.interrupts)
}

func (c *kernelConsole) End() {
	signal.Stop(c.interrupts)
	close(c.interrupts)
	c.Close()
}

func (c *kernelConsole) Quit() {
	c.End()
	os.Exit(0)
}

// forDebugging returns clang's options without those that would cost lines or variables.
func forDebugging(options []string) (kept, dropped []string) {
	for i, option := range options {
		isOperand := i > 0 && slices.Contains([]string{"-D", "-U", "-I", "-Xclang", "-mllvm"}, options[i-1])
		switch {
		case isOperand || !strings.HasPrefix(option, "-O") && !strings.HasPrefix(option, "-g"):
			kept = append(kept, option)
		case option != "-O0" && option != "-g":
			dropped = append(dropped, option)
		}
	}
	return kept, dropped
}
