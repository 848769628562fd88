package symbols_test

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/symbols"
)

func TestResolveTellsWhatTheModuleKnows(t *testing.T) {
	for flags, want := range map[string]string{
		"":   `^\S+/main.go:13 \(main.inlined\) \S+/main.go:15 \(main.main\)$`,
		"-w": `^\S+/main.go:13 \(main.main\)$`,
		"-s": `^\S+/main.go:13 \(main.main\)$`,
	} {
		binary := filepath.Join(t.TempDir(), "caller")
		output, err := exec.Command("go", "build", "-buildmode=exe", "-ldflags="+flags, "-o", binary, "./testdata/caller").CombinedOutput()
		require.NoError(t, err, "%s", output)
		output, err = exec.Command(binary).CombinedOutput()
		require.NoError(t, err)
		address, err := strconv.ParseUint(strings.TrimSpace(string(output)), 10, 64)
		require.NoError(t, err)

		var lines []string
		for _, frame := range new(symbols.Resolver).Resolve(finding.Frame{Module: binary, Address: address}) {
			lines = append(lines, frame.String())
		}
		assert.Regexp(t, want, strings.Join(lines, " "))
	}
}

func TestAFileThatIsNoModuleLeavesTheFrame(t *testing.T) {
	for _, name := range []string{"missing", "symbols.go"} {
		frame := finding.Frame{Module: name, Address: 1}
		assert.Equal(t, []finding.Frame{frame}, new(symbols.Resolver).Resolve(frame))
	}
}

func TestDemangleLeavesTheBareName(t *testing.T) {
	assert.Equal(t, "blas::gemm", symbols.Demangle("_ZN4blas4gemmIfEEvPT_.cold"))
	assert.Equal(t, "main", symbols.Demangle("main"))
}
