package scenario

import (
	"cmp"
	"context"
	"flag"
	"io"
	"math"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/urmock/urmock/ur"
)

// invocation is one line of a script.
type invocation struct {
	*script
	name string
	args []string
	// negated is set by a leading "!".
	negated bool
	ts      *testscript.TestScript
}

// parseFlags parses the flags that start the line, as define sets them up, and returns the other words.
func (in invocation) parseFlags(define func(*flag.FlagSet)) ([]string, error) {
	flags := flag.NewFlagSet(in.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	define(flags)
	err := flags.Parse(in.args)
	return flags.Args(), err
}

type command struct {
	// usage shows the arguments, of which there must be from least to most.
	usage       string
	least, most int
	negatable   bool
	run         func(invocation) error
}

const many = math.MaxInt

const ruleUsage = "ENTRY [where PARAMETER=VALUE…] [nth N | once] ACTION…"

// ownCommands are the commands beside testscript's and the entry points.
func ownCommands() map[string]command {
	return map[string]command{
		"after":         {ruleUsage, 2, many, false, invocation.addRule},
		"agents":        {"[FORCED_GPU]", 0, 1, false, invocation.printAgents},
		"answer":        {"QUERY PROPERTY VALUE [OBJECT]", 3, 4, false, invocation.answer},
		"backend":       {"sim|dummy", 1, 1, false, invocation.backend},
		"before":        {ruleUsage, 2, many, false, invocation.addRule},
		"callback":      {"NAME N", 2, 2, false, invocation.checkCallback},
		"called":        {spanUsage + "ENTRY [N] [where PARAMETER=VALUE…]", 1, many, true, invocation.checkCalled},
		"calls":         {spanUsage + "[ENTRY…]", 0, many, false, invocation.printCalls},
		"complete":      {"EVENT [ERROR]", 1, 2, false, invocation.complete},
		"continue":      {"[--until MARK]", 0, 2, true, invocation.continueProgram},
		"drain":         {"QUEUE", 1, 1, false, invocation.drain},
		"dummy":         {"KIND NAME", 2, 2, false, invocation.dummy},
		"event":         {"CONTEXT NAME", 2, 2, false, invocation.event},
		"finding":       {"KIND [REGEXP]", 1, 2, true, invocation.checkFinding},
		"hold":          {"NAME [COMMAND_TYPE [KERNEL]]", 1, 3, false, invocation.hold},
		"host":          {"NAME DATA", 2, 2, false, invocation.host},
		"kernel":        {"NAME…", 1, many, false, invocation.declareKernels},
		"kernelinterop": {"", 0, 0, false, invocation.installKernelInterop},
		"lose":          {"DEVICE", 1, 1, false, invocation.lose},
		"mark":          {"[NAME]", 0, 1, false, invocation.mark},
		"memory":        {"WHERE DATA", 2, 2, true, invocation.checkMemory},
		"order":         {spanUsage + "ENTRY ENTRY…", 2, many, true, invocation.checkOrder},
		"printed":       {"", 0, 0, false, invocation.printKernelOutput},
		"profile":       {"NAME|FILE", 1, 1, false, invocation.profile},
		"release":       {"NAME…", 1, many, false, invocation.release},
		"replace":       {ruleUsage, 2, many, false, invocation.addRule},
		"reset":         {"", 0, 0, false, invocation.reset},
		"restore":       {"DEVICE", 1, 1, false, invocation.restore},
		"run":           {"[FLAG…] PROGRAM [ARG…]", 1, many, true, invocation.runProgram},
		"schedule":      {"late|eager|random:N", 1, 1, false, invocation.schedule},
		"step":          {"QUEUE", 1, 1, false, invocation.step},
		"traced":        {"", 0, 0, false, invocation.printTraced},
		"tracer":        {"NAME create|enable|disable|destroy", 2, 2, true, invocation.tracer},
		"unhold":        {"NAME", 1, 1, false, invocation.unhold},
		"ze":            {"ENTRY [ARGUMENT…]", 1, many, true, invocation.callLevelZero},

		renamed + "exec":  {"PROGRAM [ARG…] [&]", 1, many, true, invocation.exec},
		renamed + "kill":  {"[-INT|-KILL] [NAME]", 0, 2, false, invocation.kill},
		renamed + "stdin": {"FILE", 1, 1, false, invocation.setStdin},
		renamed + "wait":  {"[NAME]", 0, 1, false, invocation.wait},
	}
}

type testscriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

var commands = sync.OnceValue(func() map[string]testscriptCommand {
	all := map[string]testscriptCommand{}
	for name, c := range ownCommands() {
		all[name] = c.adapt(name)
	}
	for _, f := range ur.AllFunctions() {
		call := func(in invocation) error { return in.call(f, in.negated, in.args) }
		all[f.String()] = command{most: many, negatable: true, run: call}.adapt(f.String())
	}
	return all
})

func (c command) adapt(name string) testscriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		s := ts.Value(scriptKey{}).(*script)
		switch {
		case len(args) < c.least || len(args) > c.most:
			ts.Fatalf("usage: %s %s", name, c.usage)
		case negated && !c.negatable:
			ts.Fatalf("%s cannot be negated", name)
		}
		in := invocation{s, name, args, negated, ts}
		in.enterLine()
		defer s.leaveLine()
		err := c.run(in)
		// An error in a rule comes first, since it causes whatever else went wrong.
		err = cmp.Or(s.takeBroken(), s.output.check(), context.Cause(s.ctx), err)
		if err != nil {
			ts.Fatalf("%s: %v", name, err)
		}
	}
}
