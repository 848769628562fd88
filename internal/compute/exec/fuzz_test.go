package exec_test

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

// runDamaged launches some kernels of what may not be a valid module. Whatever
// happens, a launch that fails must say why.
func runDamaged(t *testing.T, data []byte, wanted func(kernel, of int) bool) (launched int) {
	module, err := spirv.Parse(data)
	if err != nil {
		return 0
	}
	d := device{t: t, space: new(memory.Space)}
	d.Program, err = exec.Build(d.space, client.KernelRules, nil, module)
	if err != nil {
		return 0
	}
	d.Debug.MachineCode = ir.AtOnce
	image := &texel.Image{Format: texel.Format{Order: texel.R, Type: texel.Float}, Shape: texel.Shape2D, Width: 4, Height: 4}
	kernels := d.Kernels()
	for i, k := range kernels {
		if !wanted(i, len(kernels)) || slices.ContainsFunc(k.Info().Params, func(p launch.Param) bool { return p.Size > 1<<16 }) {
			continue
		}
		l := d.linear(8, 4)
		l.StepBudget = 1 << 12
		for _, param := range k.Info().Params {
			l.Args = append(l.Args, launch.Arg{
				Kind: param.Kind, Bytes: make([]byte, param.Size), View: d.buffer(1024, make([]byte, 512)), Size: 64, Image: image,
			})
		}
		var out launch.Outcome
		k.Run(l, &out)
		require.True(t, !out.Failed || len(out.Findings) > 0)
		launched++
	}
	return launched
}

func seeds(t testing.TB, names ...string) (modules [][]byte) {
	for _, name := range names {
		data, err := os.ReadFile("testdata/" + name + ".spv")
		require.NoError(t, err)
		modules = append(modules, data)
	}
	return modules
}

// The input is a few edits to a module, and one kernel to launch. Whole modules
// would leave the fuzzer no time for anything but shrinking them.
func FuzzRun(f *testing.F) {
	modules := seeds(f, "program", "legacy", "legacy_optimised", "bench")
	for module := range uint8(len(modules)) {
		for kernel := range uint8(8) {
			f.Add(module, kernel, []byte{kernel, 0, 0, 0})
		}
	}
	f.Fuzz(func(t *testing.T, module, kernel uint8, edits []byte) {
		data := slices.Clone(modules[int(module)%len(modules)])
		for ; len(edits) >= 4; edits = edits[4:] { // which word, which of its bytes, and what to add
			word := int(binary.LittleEndian.Uint16(edits)) % (len(data) / 4)
			data[4*word+int(edits[2]%4)] += edits[3]
		}
		runDamaged(t, data, func(i, of int) bool { return i == int(kernel)%of })
	})
}

// Nearby ids and opcodes get past the reader far more often than random bytes do.
func TestSlightlyDamagedModules(t *testing.T) {
	const rounds = 20
	random, launched := rand.New(rand.NewPCG(1, 2)), 0
	for _, seed := range seeds(t, "program", "legacy", "legacy_optimised", "verdicts_optimised") {
		for range rounds {
			data := slices.Clone(seed)
			for range 1 + len(data)/4096 {
				word := data[4*random.IntN(len(data)/4):]
				if x := binary.LittleEndian.Uint32(word); x>>16 == 0 || x&0xFFFF > uint32(spirv.OpVariable) {
					binary.LittleEndian.PutUint32(word, x+random.Uint32N(7)-3)
				}
			}
			launched += runDamaged(t, data, func(int, int) bool { return true })
		}
	}
	require.Positive(t, launched)
}
