package sim_test

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

//go:generate go run ../internal/compute/clc/spv testdata/denormals.cl

func TestDenormalsAreZeroOnlyIfTheBuildAsks(t *testing.T) {
	t.Parallel()
	const tiny, small, option = 0x1p-140, 0x1p-120, "-cl-denorms-are-zero"
	var (
		kept    = []float32{tiny, small, tiny, -tiny, 0x1p-40, 0x1p-70, 1, 0x1p-40, tiny, tiny, tiny}
		flushed = []float32{tiny, small, 0, float32(math.Copysign(0, -1)), small, 0, 0, 0, 0, tiny, tiny}
	)
	r := newRig(t)
	check := func(p ur.Program, want []float32, about string) {
		data := r.bufferOf(ur.Bytes([]float32{tiny, small, 10: 0}))
		r.launch(r.queue, r.kernelIn(p, "denormals", data), 1)
		assert.Equal(t, ur.Bytes(want), r.contents(data), about)
	}
	p := r.programOf(got(os.ReadFile("testdata/denormals.spv")))
	for _, c := range []struct {
		options string
		want    []float32
	}{{"", kept}, {"-w " + option, flushed}, {"-w", kept}, {"-ze-denorms-are-zero", flushed}} {
		r.ok(r.ProgramBuild(r.context, p, c.options))
		check(p, c.want, c.options)

		binary := got(info.Get(r, p, info.ProgramBinaries))
		cached := own(r, r.ProgramRelease, got(r.ProgramCreateWithBinary(r.context, []ur.Device{r.device}, [][]byte{binary}, nil)))
		r.ok(r.ProgramBuild(r.context, cached, ""))
		check(cached, c.want, "the binary of "+c.options)
	}
	for compiling, linking := range map[string]string{option: "", "": option} {
		r.ok(r.ProgramCompile(r.context, p, compiling))
		check(own(r, r.ProgramRelease, got(r.ProgramLink(r.context, []ur.Program{p}, linking))), flushed, "linked with "+linking)
	}
}
