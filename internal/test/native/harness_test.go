//go:build native

package native_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/libbuild"
	"github.com/urmock/urmock/internal/support/version"
	compiler "github.com/urmock/urmock/internal/test/dpcpp"
)

// The folders of DPC++, and of the command and library under test.
var dpcpp, bin string

func TestMain(m *testing.M) {
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) (err error) {
	dpcpp, err = compiler.Folder()
	if err != nil {
		return err
	}
	// The loader splits its variables at a comma.
	bin, err = os.MkdirTemp("", "urmock, bin")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(bin)) }()
	source, err := filepath.Abs("../../..")
	if err != nil {
		return err
	}
	if output, err := exec.Command("go", "build", "-o", bin, "../../../cmd/urmock").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	library := libbuild.Library{Source: source, Output: filepath.Join(bin, "liburmock.so"), LinkerFlags: "-s " + version.LinkerFlag(version.Unknown)}
	if err := library.Build(context.Background()); err != nil {
		return err
	}
	m.Run()
	return nil
}

// The ways to build a program.
const (
	optimized   = "-O2"
	withLines   = "-O2 -g"
	unoptimized = "-O0 -g"
)

// compile returns the binary of a source in testdata.
func compile(t testing.TB, source, flags string) string {
	t.Helper()
	return compiler.Compile(t, filepath.Join("testdata", source), flags)
}

// command returns a command that finds DPC++, its CPU device and urmock.
func command(t testing.TB, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = append(cmd.Environ(),
		"PATH="+strings.Join([]string{bin, os.Getenv("PATH"), filepath.Join(dpcpp, "bin")}, ":"),
		"LD_LIBRARY_PATH="+filepath.Join(dpcpp, "lib"),
		"URMOCK_LIBRARY=",
	)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "ONEAPI_DEVICE_SELECTOR=") })
	return cmd
}

// urmockRun returns "urmock run" with the given arguments, and a timeout.
func urmockRun(t testing.TB, args ...string) *exec.Cmd {
	return command(t, filepath.Join(bin, "urmock"), append([]string{"run", "--timeout=2m"}, args...)...)
}

type result struct {
	status         int
	stdout, stderr string
}

// noWatchpoints matches a remark that any run may get, on a machine that forbids them.
var noWatchpoints = regexp.MustCompile(`(?m)^urmock run: .* had no hardware watchpoints.*\n`)

func execute(t testing.TB, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(t, err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), noWatchpoints.ReplaceAllString(stderr.String(), "")}
}

func succeed(t testing.TB, cmd *exec.Cmd) result {
	t.Helper()
	r := execute(t, cmd)
	require.Zero(t, r.status, "%v\n%s%s", cmd, r.stdout, r.stderr)
	return r
}

// kinds returns the kind of each finding that was printed.
func (r result) kinds() (kinds []string) {
	for line := range strings.Lines(r.stderr) {
		if rest, ok := strings.CutPrefix(line, "urmock: "); ok {
			kind, _, _ := strings.Cut(rest, ":")
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// lineOf returns "file:line" for the first line of a source in testdata that holds text.
func lineOf(t testing.TB, source, text string) string {
	t.Helper()
	whole, err := os.ReadFile(filepath.Join("testdata", source))
	require.NoError(t, err)
	before, _, found := strings.Cut(string(whole), text)
	require.True(t, found, text)
	return fmt.Sprintf("%s:%d", filepath.Base(source), 1+strings.Count(before, "\n"))
}
