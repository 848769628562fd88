package scenario

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// The commands that set up the machine and steer it.

func (in invocation) profile() error {
	source := in.args[0]
	if _, unknown := profile.Named(source); unknown != nil {
		source = in.path(source)
		if _, err := os.Stat(source); err != nil && !strings.ContainsAny(in.args[0], "./") {
			return unknown
		}
	}
	described, err := profile.Load(source)
	if err != nil {
		return err
	}
	return in.configure(urmock.WithProfile(described))
}

func (in invocation) schedule() error {
	schedule, err := sim.ParseSchedule(in.args[0])
	if err != nil {
		return err
	}
	return in.configure(urmock.WithSchedule(schedule))
}

func (in invocation) backend() error {
	switch strings.ToLower(in.args[0]) {
	case "sim":
		return in.configure(urmock.WithBackend(nil))
	case "dummy":
		return in.configure(urmock.WithDummy())
	}
	return suggest.Unknown("back end", in.args[0], []string{"sim", "dummy"})
}

func (in invocation) declareKernels() error {
	machine, err := in.sim()
	if err != nil {
		return err
	}
	for _, name := range in.args {
		machine.Register(kernel.Declare(name))
	}
	return nil
}

func (in invocation) installKernelInterop() error {
	kernelinterop.Install(in.open())
	return nil
}

func (in invocation) host() error {
	content, err := in.data(in.args[1])
	if err != nil {
		return err
	}
	if !isData(in.args[1]) {
		content.bytes = slices.Clone(content.bytes)
		if err := in.memory.addBytes(content.bytes); err != nil {
			return err
		}
	}
	return in.bind(in.args[0], reflect.ValueOf(ur.PtrTo(content.bytes)))
}

func (in invocation) dummy() error {
	var known []string
	for _, f := range ur.AllFunctions() {
		for field, value := range ur.Fields(f.NewParams()) {
			if field.Kind == 0 || !value.CanUint() {
				continue
			}
			known = append(known, field.Kind.String())
			if strings.EqualFold(field.Kind.String(), in.args[0]) {
				value.SetUint(uint64(in.open().Handles.New(field.Kind)))
				return in.bind(in.args[1], value)
			}
		}
	}
	return suggest.Unknown("kind of handle", in.args[0], known)
}

// release is short for the release call of each handle's kind.
func (in invocation) release() error {
	for _, name := range in.args {
		if err := in.releaseOne(name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (in invocation) releaseOne(name string) error {
	if named, ok := in.named(name); ok && named.Type() == ptrType {
		return fmt.Errorf("it is a pointer, not a handle; to free USM, write \"urUSMFree CONTEXT %s\"", name)
	}
	h, err := parseAs[handles.Handle](in.script, name)
	if err != nil {
		return err
	}
	return ur.Release(in.open(), h)
}

func (in invocation) reset() error {
	in.warnOfUnused(&in.rules)
	in.open().Reset()
	in.forgetCalls()
	return nil
}

// onMachine calls do with the simulator and the handle in the first argument.
func onMachine[H handles.Typed](in invocation, do func(*sim.Machine, H) error) error {
	machine, err := in.sim()
	if err != nil {
		return err
	}
	h, err := parseAs[H](in.script, in.args[0])
	if err != nil {
		return err
	}
	return do(machine, h)
}

func (in invocation) drain() error { return onMachine(in, (*sim.Machine).Drain) }

func (in invocation) lose() error { return onMachine(in, (*sim.Machine).LoseDevice) }

func (in invocation) restore() error { return onMachine(in, (*sim.Machine).RestoreDevice) }

func (in invocation) step() error {
	return onMachine(in, func(machine *sim.Machine, queue ur.Queue) error {
		ran, err := machine.Step(queue)
		if err == nil && !ran {
			err = errors.New("the queue has no command that can run")
		}
		return err
	})
}

func (in invocation) event() error {
	return onMachine(in, func(machine *sim.Machine, context ur.Context) error {
		event, err := machine.NewEvent(context)
		if err != nil {
			return err
		}
		return in.bind(in.args[1], reflect.ValueOf(event))
	})
}

func (in invocation) complete() error {
	if len(in.args) == 1 {
		return onMachine(in, (*sim.Machine).CompleteEvent)
	}
	cause, err := parseFailure(in.script, in.args[1])
	if err != nil {
		return err
	}
	return onMachine(in, func(machine *sim.Machine, event ur.Event) error { return machine.FailEvent(event, cause) })
}

func (in invocation) hold() error {
	machine, err := in.sim()
	var kind ur.Command
	if err == nil && len(in.args) > 1 {
		kind, err = parseAs[ur.Command](in.script, in.args[1])
	}
	switch {
	case err != nil:
		return err
	case in.holds[in.args[0]] != nil:
		return fmt.Errorf("there is a hold called %q already", in.args[0])
	}
	var tally kernelname.Tally
	in.holds[in.args[0]] = machine.Hold(func(c sim.Command) bool {
		return tally.Note(c.Kernel, len(in.args) < 2 || c.Kind == kind && (len(in.args) < 3 || c.Launches(in.args[2])))
	})
	in.holdLines = append(in.holdLines, in.directive(func() string {
		if tally.Picked() {
			return ""
		}
		return "it matched no command" + tally.Seen()
	}))
	return nil
}

func (in invocation) unhold() error {
	hold := in.holds[in.args[0]]
	if hold == nil {
		return suggest.Unknown("hold", in.args[0], slices.Sorted(maps.Keys(in.holds)))
	}
	delete(in.holds, in.args[0])
	hold.Release()
	return nil
}
