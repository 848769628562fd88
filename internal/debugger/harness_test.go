package debugger_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/spirvtest"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

//go:generate go run ../compute/clc/spv testdata/kernels.cl
//go:generate go run ../compute/clc/spv testdata/recursive.cl
//go:generate go run ../compute/clc/spv "-options=-O2 -g" testdata/optimised.cl
//go:generate go run ../compute/clc/spv -options=-g0 testdata/bare.cl
//go:generate go run ../compute/clc/spv -options=-gline-tables-only testdata/lines.cl

// script is a console that gives some commands, and keeps what a user would see.
type script struct {
	strings.Builder
	commands []string
	// answers has what was printed before the first command, and after each.
	answers []string
	// typing, unless nil, is called with each command as it is given.
	typing     func(command string)
	held, quit bool
}

func newScript(commands ...string) *script { return &script{commands: commands, answers: []string{""}} }

func (s *script) Begin() { s.held = true }
func (s *script) End()   { s.held = false }
func (s *script) Quit()  { s.quit = true }

func (s *script) Print(text string) {
	if !s.held {
		panic("the debugger prints without having the console")
	}
	s.WriteString(text)
	s.answers[len(s.answers)-1] += text
}

func (s *script) ReadLine() (string, bool) {
	if len(s.commands) == 0 {
		return "", false
	}
	command := s.commands[0]
	s.commands, s.answers = s.commands[1:], append(s.answers, "")
	s.WriteString("(urmock) " + command + "\n")
	if s.typing != nil {
		s.typing(command)
	}
	return command, true
}

func load(t testing.TB, path string) *spirv.Module {
	t.Helper()
	data, err := os.ReadFile(filepath.FromSlash(path))
	require.NoError(t, err)
	module, err := spirv.Parse(data)
	require.NoError(t, err)
	return module
}

// device has a program and two buffers, the second of which starts uninitialised.
type device struct {
	*exec.Program
	space   *memory.Space
	in, out memory.View
	printed strings.Builder
}

func newDevice(t testing.TB, module *spirv.Module, in []int32) *device {
	t.Helper()
	d := &device{space: new(memory.Space)}
	buffer := func(name string) memory.View {
		block, err := d.space.Device(4*uint64(len(in)), memory.Label(name))
		require.NoError(t, err)
		return block.View()
	}
	d.in, d.out = buffer("in"), buffer("out")
	data, err := binary.Append(nil, binary.LittleEndian, in)
	require.NoError(t, err)
	require.NoError(t, d.in.Write(data))
	d.Program, err = exec.Build(d.space, client.KernelRules, nil, module)
	require.NoError(t, err)
	d.Debug = spirvtest.Verifying(t, false)
	return d
}

func counting() []int32 {
	numbers := make([]int32, 1024)
	for i := range numbers {
		numbers[i] = int32(i + 1)
	}
	return numbers
}

func (d *device) launch(global, local [3]uint64) *launch.Launch {
	return &launch.Launch{
		Dims: 3, GlobalSize: global, LocalSize: local, SubGroupSize: 8, Space: d.space, Output: &d.printed, StepBudget: 1 << 20,
		Args: []launch.Arg{{Kind: launch.Pointer, Address: d.in.Address()}, {Kind: launch.Pointer, Address: d.out.Address()}},
	}
}

// state is all that launches can have changed.
type state struct {
	memory        [2][]byte
	uninitialized uint64
	printed       string
}

func (d *device) state(t testing.TB) (s state) {
	t.Helper()
	for i, view := range []memory.View{d.in, d.out} {
		s.memory[i] = make([]byte, view.Size)
		require.NoError(t, view.Read(s.memory[i]))
	}
	s.uninitialized, _ = d.out.Uninitialized()
	s.printed = d.printed.String()
	return s
}
