package debugger_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/debugger"
	"github.com/urmock/urmock/internal/device/launch"
)

var update = flag.Bool("update", false, "rewrite the answers in the sessions of testdata")

// planned is a launch to be made.
type planned struct {
	kernel        string
	global, local [3]uint64
	// seed, unless 0, shuffles the work-groups.
	seed uint64
}

func linear(kernel string, items, group uint64) planned {
	return planned{kernel: kernel, global: [3]uint64{items, 1, 1}, local: [3]uint64{group, 1, 1}}
}

// run makes some launches, and returns all that comes of them. The session may be nil.
func run(t testing.TB, module *spirv.Module, session *debugger.Session, launches ...planned) (state, []string) {
	t.Helper()
	d := newDevice(t, module, counting())
	var outcomes []string
	for _, p := range launches {
		l, out := d.launch(p.global, p.local), new(launch.Outcome)
		if p.seed != 0 {
			l.Shuffle(p.seed)
		}
		if session != nil {
			l.Debugger = session
		}
		d.Kernel(p.kernel).Run(l, out)
		outcomes = append(outcomes, fmt.Sprint(out.Findings, out.Failed, out.Work, len(out.Footprint)))
	}
	return d.state(t), outcomes
}

// debug runs some commands, and checks that they have changed nothing.
func debug(t testing.TB, module *spirv.Module, console *script, launches ...planned) {
	t.Helper()
	session := debugger.New(console)
	session.OnlyLaunch = len(launches) == 1
	state, outcomes := run(t, module, session, launches...)
	plainState, plainOutcomes := run(t, module, nil, launches...)
	require.Equal(t, plainOutcomes, outcomes)
	require.Equal(t, plainState, state)
	require.False(t, console.held)
}

var (
	launchLine = regexp.MustCompile(`(?m)^# (\w+)\.cl: (\w+), (\d+)x(\d+) by (\d+)x(\d+)\n`)
	promptLine = regexp.MustCompile(`(?m)^\(urmock\) (.*)$`)
	// Where a launch puts its variables is of no concern.
	syntheticAddress = regexp.MustCompile(`0x[89a][0-9a-f]{15}`)
)

// Each session starts with a line for each launch, and goes on with what the user sees.
func TestSessions(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/*.session")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			var header, source string
			var launches []planned
			for _, line := range launchLine.FindAllStringSubmatch(string(want), -1) {
				p := linear(line[2], 1, 1)
				_, err := fmt.Sscan(strings.Join(line[3:], " "), &p.global[0], &p.global[1], &p.local[0], &p.local[1])
				require.NoError(t, err)
				header, source, launches = header+line[0], line[1], append(launches, p)
			}
			console := newScript()
			for _, line := range promptLine.FindAllStringSubmatch(string(want), -1) {
				console.commands = append(console.commands, line[1])
			}
			debug(t, load(t, "testdata/"+source+".spv"), console, launches...)
			got := header + syntheticAddress.ReplaceAllString(console.String(), "0x…")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
				return
			}
			assert.Equal(t, string(want), got)
		})
	}
}

func drawLaunch(t *rapid.T) planned {
	p := rapid.SampledFrom([]planned{linear("scan", 24, 8), linear("calls", 4, 2), linear("branches", 8, 4), linear("tickets", 600, 100)}).Draw(t, "launch")
	p.seed = rapid.Uint64Range(0, 2).Draw(t, "seed")
	return p
}

func TestGoingBackShowsWhatGoingForwardDid(t *testing.T) {
	t.Parallel()
	module := load(t, "testdata/kernels.spv")
	rapid.Check(t, func(r *rapid.T) {
		p, steps := drawLaunch(r), rapid.IntRange(1, 30).Draw(r, "steps")
		look := []string{"backtrace", "info locals", "x/24dw out", "info items"}
		console := newScript(fmt.Sprint("break item ", rapid.Uint64Range(0, p.global[0]-1).Draw(r, "item")), "run", "delete")
		var forward, backward []int // where the answers to each look start
		ask := func(places *[]int) {
			*places, console.commands = append(*places, len(console.answers)+len(console.commands)), append(console.commands, look...)
		}
		// Each command is chosen once the last has been answered, so as to turn back at the work-item's end.
		console.commands = append(console.commands, "# choose")
		console.typing = func(command string) {
			switch last := console.answers[len(console.answers)-2]; {
			case command != "# choose":
			case len(backward) == 0 && len(forward) < steps && !strings.Contains(last, "has ended"):
				ask(&forward)
				console.commands = append(console.commands, "step", "# choose")
			case len(backward) < len(forward):
				console.commands = append(console.commands, "reverse-step")
				ask(&backward)
				console.commands = append(console.commands, "# choose")
			}
		}
		debug(t, module, console, p)
		require.Len(r, backward, len(forward))
		for i, at := range slices.Backward(backward) {
			then := forward[len(forward)-1-i]
			require.Contains(r, console.answers[at], "#0  ")
			require.Equal(r, console.answers[then:then+len(look)], console.answers[at:at+len(look)], console.String())
		}
	})
}

var someCommands = []string{
	"step", "step 7", "next", "next 3", "finish", "until", "until 12", "continue", "reverse-step", "reverse-next 2", "reverse-finish", "reverse-continue",
	"run", "start", "break 12", "break 34 if x == 2", "tbreak 60", "break finding", "break kernel", "break item 3", "watch out[1]", "watch i", "watch sums",
	"delete", "ignore 1 2", "item 1", "item 7", "item 23", "item 599", "up", "down", "all i", "all out[i]", "print in[5000]", "info locals", "info items",
	"display i", "list", "backtrace", "x/2d in",
}

func TestNoCommandsChangeALaunch(t *testing.T) {
	t.Parallel()
	module := load(t, "testdata/kernels.spv")
	rapid.Check(t, func(r *rapid.T) {
		console := newScript(rapid.SliceOfN(rapid.SampledFrom(someCommands), 1, 25).Draw(r, "commands")...)
		debug(t, module, console, drawLaunch(r), linear("faulty", 4, 2), drawLaunch(r))
	})
}

func TestTheDebuggerSeesTheOrderOfAtomicsThatTheLaunchHas(t *testing.T) {
	t.Parallel()
	module := load(t, "testdata/kernels.spv")
	for seed := range uint64(3) {
		p := linear("tickets", 600, 100)
		p.seed = seed
		console := newScript("break 80 item 321", "continue", "print ticket")
		debug(t, module, console, p)
		state, _ := run(t, module, nil, p)
		word := state.memory[1][4*321:]
		assert.Equal(t, fmt.Sprintf("$1 = %d\n", int(word[0])|int(word[1])<<8), console.answers[3])
	}
}

func TestAnInterruptStopsALaunchThatWouldNeverEnd(t *testing.T) {
	t.Parallel()
	d := newDevice(t, load(t, "testdata/kernels.spv"), counting())
	console, l := newScript("break 87", "continue", "quit"), d.launch([3]uint64{1, 1, 1}, [3]uint64{1, 1, 1})
	session := debugger.New(console)
	l.Debugger, l.StepBudget = session, math.MaxUint64
	var stopped atomic.Bool
	console.typing = func(command string) {
		switch command {
		case "continue":
			go func() {
				for !stopped.Load() {
					session.Interrupt()
					runtime.Gosched()
				}
			}()
		case "quit":
			stopped.Store(true)
			require.NoError(t, d.in.Write(make([]byte, 4))) // This lets the real launch end.
		}
	}
	d.Kernel("endless").Run(l, new(launch.Outcome))
	assert.Regexp(t, `^Interrupted, work-item 0, in endless at kernels.cl:8[56]\n`, console.answers[2])
	assert.True(t, console.quit)
}

func TestTheManualNamesEachCommand(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/debugger.md")
	require.NoError(t, err)
	for _, name := range debugger.CommandNames() {
		assert.True(t, regexp.MustCompile("(?m)^\\| [^|]*`"+name+"[[ `/]").Match(page), name)
	}
}

func FuzzCommands(f *testing.F) {
	for _, command := range someCommands {
		f.Add("break 10\n" + command + "\nstep")
	}
	module := load(f, "testdata/kernels.spv")
	f.Fuzz(func(t *testing.T, commands string) {
		debug(t, module, newScript(strings.Split(commands, "\n")...), linear("scan", 16, 8))
	})
}

// A damaged description must cost no more than a wrong answer.
func FuzzDescriptions(f *testing.F) {
	var modules [2][]byte
	for i, name := range []string{"kernels", "optimised"} {
		var err error
		modules[i], err = os.ReadFile("testdata/" + name + ".spv")
		require.NoError(f, err)
		for operand := range uint16(60) {
			f.Add(i == 1, 17*operand, uint32(3*operand), 31*operand, uint32(200+7*operand))
		}
	}
	f.Fuzz(func(t *testing.T, optimised bool, first uint16, x uint32, second uint16, y uint32) {
		data, p := slices.Clone(modules[0]), linear("types", 1, 1)
		if optimised {
			data, p = slices.Clone(modules[1]), linear("sum", 2, 2)
		}
		operands := describingOperands(data)
		binary.LittleEndian.PutUint32(data[operands[int(first)%len(operands)]:], x)
		binary.LittleEndian.PutUint32(data[operands[int(second)%len(operands)]:], y)
		module, err := spirv.Parse(data)
		require.NoError(t, err)
		look := []string{"info locals", "info args", "backtrace", "print *first.next", "print v * 2", "ptype first", "print table", "print MAX", "list"}
		debug(t, module, newScript(slices.Concat(look, []string{"step 4"}, look, []string{"finish"}, look)...), p)
	})
}

// describingOperands returns the offsets of the operands of a module's debug instructions, which are
// the OpExtInst of its second set.
func describingOperands(data []byte) (offsets []int) {
	const header, set, firstOperand = 20, 12, 20
	word := func(at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }
	for at := header; at < len(data); at += 4 * (word(at) >> 16) {
		if spirv.Op(word(at)&0xffff) == spirv.OpExtInst && word(at+set) == 2 {
			for operand := firstOperand; operand < 4*(word(at)>>16); operand += 4 {
				offsets = append(offsets, at+operand)
			}
		}
	}
	return offsets
}
