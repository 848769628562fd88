//go:build native

package native_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/test/terminal"
)

func withCommands(cmd *exec.Cmd, commands ...string) *exec.Cmd {
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n"))
	return cmd
}

func TestTheDebuggerShowsWhatSYCLKernelsCapture(t *testing.T) {
	t.Parallel()
	const source = "debugged.cpp"
	for _, flags := range []string{unoptimized, withLines} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			program := compile(t, source, flags)
			stores, overruns := lineOf(t, source, "// stores"), lineOf(t, source, "// overruns")
			steps := []struct{ command, answer string }{
				{"break Mix item 2,1", "Breakpoint 1 at Mix, for work-item 2,1\n"},
				{"run", "Breakpoint 1, work-item (2,1), in main::lambda(handler&)#1::Mix"},
				{"tbreak twice", ""},
				{"continue", ""},
				{"backtrace", "#0  twice (x=16) at " + lineOf(t, source, "return 2 * x") + "\n#1  main::lambda(handler&)#1::Mix (it=...)"},
				{"break " + stores, ""},
				{"continue", "Breakpoint 3, work-item (2,1) and 5 more"},
				{"print it.get_global_id()", "$1 = {1, 2}\n"},
				{"print tile", "$2 = {{19, 22, 25}, {34, 37, 40}}\n"},
				{"print box[y][x] + tail[1]", "$3 = 20\n"},
				{"print box[1][0]", "$4 = 14\n"},
				{"print setting", "$5 = {scale = 1.5, low = -1, high = 9}\n"},
				{"print mode", "$6 = Max\n"},
				{"all other", "  (0,0)  34\n  (1,0)  37\n  (2,0)  40\n  (0,1)  19\n  (1,1)  22\n* (2,1)  25\n"},
				{"watch tile[0][1]", ""},
				{"reverse-continue", "Watchpoint 4: tile[0][1]\nOld value = <uninitialised>\nNew value = 22\nWatchpoint 4, work-item (1,0)"},
				{"delete", ""},
				{"break finding", ""},
				{"continue", "Launch 1 runs to its end.\nLaunch 2: "},
				{"frame", "#0  main::lambda(id<1>)#1 (i=...) at " + overruns},
				{"print get_global_id(0) + overrun", "$7 = 100\n"},
				{"print results[0]", "$8 = 51\n"},
			}
			var commands []string
			for _, step := range steps {
				commands = append(commands, step.command)
			}
			debugged, plain := execute(t, withCommands(urmockRun(t, "--debug", program), commands...)), execute(t, urmockRun(t, program))
			for _, step := range steps {
				assert.Contains(t, debugged.stdout, "(urmock) "+step.command+"\n"+step.answer)
			}
			assert.Equal(t, []string{"out-of-bounds"}, plain.kinds())
			assert.Equal(t, plain.status, debugged.status)
			assert.Equal(t, plain.stderr, debugged.stderr)
			assert.True(t, strings.HasSuffix(debugged.stdout, "\n"+plain.stdout), debugged.stdout)
		})
	}
}

func TestTheDebuggerListsSourceThatIsInNoFileAndServesEachProcess(t *testing.T) {
	t.Parallel()
	cmd := urmockRun(t, "--debug", "sh", "-c", `"$0" & "$0"; wait`, compileOpenCL(t, "small"))
	r := succeed(t, withCommands(cmd, "finish", "print v[3]", "continue", "item 700", "print v[700]", "continue"))
	assert.Equal(t, 2, strings.Count(r.stdout, "Work-item 0, in square at source.cl:1\n1    kernel void square(global int *v) {"), r.stdout)
	assert.Contains(t, r.stdout, "$1 = 9\n")
	assert.Contains(t, r.stdout, "$1 = 700\n")
	assert.Equal(t, 2, strings.Count(r.stdout, "squares"))
}

func TestTimeAtThePromptIsNoHang(t *testing.T) {
	t.Parallel()
	const timeout = 10 * time.Second
	cmd := command(t, filepath.Join(bin, "urmock"), "run", "--debug", "--timeout", timeout.String(), "--watchdog=1ms", compileOpenCL(t, "small"))
	session := terminal.StartInWindow(t, cmd)
	session.Await(`\(urmock\) `)
	time.Sleep(timeout + time.Second)
	session.Type("continue\r")
	sent, err := session.Wait()
	assert.NoError(t, err, sent)
	assert.Contains(t, sent, "squares")
	assert.NotContains(t, sent, "work-groups")
}

func TestCtrlCStopsTheKernelAndSparesTheProgram(t *testing.T) {
	t.Parallel()
	session := terminal.StartInWindow(t, urmockRun(t, "--debug", compileOpenCL(t, "endless")))
	session.Await(`\(urmock\) `)
	session.Type("step 1000000000\r")
	session.Await(`1000000000\s+1 +kernel`)
	session.Type("\x03")
	session.Await(`(?s)1000000000\s+1 +kernel.*\(urmock\) `)
	session.Type("print v[1] > 1\r")
	session.Await(`\$1 = true\s+\(urmock\) `)
	session.Type("quit\r")
	sent, err := session.Wait()
	require.NoError(t, err)
	assert.NotContains(t, sent, "counts")
}
