//go:build native

package conformance

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/texel"
)

// call is a launch of a kernel over one dimension, in groups of the size it requires or else of one.
type call struct {
	kernel string
	items  int
	args   []argument
}

// argument is a buffer of data, an image of data, or a sampler.
type argument struct {
	data    []byte
	image   *texel.Image
	sampler *texel.Sampler
}

// results holds what each argument of each call held afterwards, and all that was printed.
type results struct {
	data    [][][]byte
	printed string
}

// output returns the last argument of call i.
func (r results) output(i int) []byte { return r.data[i][len(r.data[i])-1] }

func onPoCL(t *testing.T, source string, calls ...call) results {
	dir := t.TempDir()
	host, sourceFile, resultFile := filepath.Join(dir, "host"), filepath.Join(dir, "k.cl"), filepath.Join(dir, "results")
	log, err := exec.CommandContext(t.Context(), "cc", "-o", host, "testdata/host.c", "-lOpenCL").CombinedOutput()
	require.NoError(t, err, "%s", log)
	require.NoError(t, os.WriteFile(sourceFile, []byte(source), 0o644))

	var commands, stderr bytes.Buffer
	for _, c := range calls {
		fmt.Fprintln(&commands, "kernel", c.kernel)
		for _, arg := range c.args {
			commands.WriteString(arg.command())
			commands.Write(arg.data)
		}
		fmt.Fprintln(&commands, "run", c.items)
	}
	command := exec.CommandContext(t.Context(), host, sourceFile, resultFile)
	command.Stdin, command.Stderr = &commands, &stderr
	printed, err := command.Output()
	require.NoError(t, err, "%s", &stderr)

	all, err := os.ReadFile(resultFile)
	require.NoError(t, err)
	r := results{data: make([][][]byte, len(calls)), printed: string(printed)}
	for i, c := range calls {
		for _, arg := range c.args {
			r.data[i], all = append(r.data[i], all[:len(arg.data)]), all[len(arg.data):]
		}
	}
	return r
}

func (a argument) command() string {
	if s := a.sampler; s != nil {
		return fmt.Sprintln("sampler", map[bool]int{true: 1}[s.Normalized], 0x1130+int(s.Addressing), 0x1140+int(s.Filter))
	}
	if im := a.image; im != nil {
		objectType := [...]int{texel.Shape2D: 0x10F1, texel.Shape3D: 0x10F2, texel.Shape2DArray: 0x10F3, texel.Shape1D: 0x10F4, texel.Shape1DArray: 0x10F5}
		return fmt.Sprintln("image", objectType[im.Shape], 0x10B0+int(im.Format.Order), 0x10D0+int(im.Format.Type),
			im.Width, max(im.Height, 1), max(im.Depth, 1), im.Layers, len(a.data))
	}
	return fmt.Sprintln("buffer", len(a.data))
}
