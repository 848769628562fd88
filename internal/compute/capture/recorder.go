package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/support/version"
)

// recorder is the witness of the chosen launch.
type recorder struct {
	number int
	send   func(News)

	// mu is held throughout each call, as the parts of a large launch look up blocks in parallel.
	mu     sync.Mutex
	failed bool
	budget budget
	packer packer
	inventory
	printed digest
	result  Result
}

func newRecorder(number int, send func(News)) *recorder {
	return &recorder{number: number, send: send, printed: newDigest()}
}

func (r *recorder) emit(record Record) {
	if err := r.budget.charge(&record); err != nil {
		r.fail(err)
	}
	if !r.failed {
		r.send(News{Record: &record})
	}
}

// fail ends the capture. The launch goes on.
func (r *recorder) fail(err error) {
	if !r.failed {
		r.failed = true
		r.send(News{Failure: err.Error()})
	}
}

// Begin implements [launch.Witness].
func (r *recorder) Begin(k launch.Kernel, l *launch.Launch, setting launch.Setting) {
	r.mu.Lock()
	defer r.mu.Unlock()
	recipe, ok := exec.RecipeOf(k)
	if !ok {
		r.fail(errors.New("the kernel is skipped, or is not SPIR-V"))
		return
	}
	for i, a := range l.Args {
		if a.View.Block != nil && setting.IsUnbounded(a.View.Block) {
			r.fail(fmt.Errorf("argument %d points to ordinary host memory, whose end is not known; allocate it as USM", i))
			return
		}
	}
	r.inventory = newInventory(l, setting)
	r.emit(Record{Capture: &Header{
		Format: formatName, Version: formatVersion, Release: version.String(),
		Device: setting.Device, Kernel: kernelname.Short(recipe.Kernel), Number: r.number,
	}})
	for _, source := range recipe.Module.Inputs() {
		if err := r.budget.chargeCode(source.Binary); err != nil {
			r.fail(err)
			return
		}
		m := &module{Constants: map[uint32]hexBytes{}, FlushesDenormals: source.FlushesDenormals, Binary: r.packer.pack(source.Binary)}
		for id, value := range source.Constants {
			m.Constants[id] = value
		}
		r.emit(Record{Module: m})
	}
	d := r.describe(recipe, l)
	d.Notes = setting.Notes
	r.followPointers()
	r.emit(Record{Launch: d})
	r.watchImages(l)
	l.Space, l.Output = l.Space.Watched(r), io.MultiWriter(r.printed, cmp.Or(l.Output, io.Discard))
}

func (r *recorder) describe(recipe exec.Recipe, l *launch.Launch) *dispatch {
	d := &dispatch{
		Symbol: recipe.Kernel, Initializers: recipe.Initializers, Variables: map[int]address{},
		Dims: l.Dims, Offset: l.Offset, GlobalSize: l.GlobalSize, LocalSize: l.LocalSize, SubGroupSize: l.SubGroupSize,
		Resident: l.Resident, Cooperative: l.Cooperative, SeesParts: l.SeesParts, StepBudget: l.StepBudget, DeviceLimit: address(r.deviceRange.End),
	}
	if l.GroupOrder != nil {
		d.Shuffle = new(address(l.Seed))
	}
	for i := range l.Args {
		d.Args = append(d.Args, r.describeArg(&l.Args[i]))
	}
	for i := range recipe.Module.Globals {
		if at, isUsed := recipe.Variables[i]; isUsed {
			d.Variables[i] = address(at)
			r.notePointer(at)
		}
	}
	return d
}

func (r *recorder) describeArg(a *launch.Arg) arg {
	described := arg{
		Kind: a.Kind.String(), Bytes: a.Bytes, Address: address(a.Address),
		ReadOnly: a.ReadOnly, WriteOnly: a.WriteOnly, Size: a.Size, Image: a.Image,
	}
	if a.View.Block != nil {
		described.View = new(r.view(a.View))
	}
	if a.Owner != nil {
		described.Owner = r.owner(a.Owner)
	}
	if a.Kind == launch.Sampler {
		described.Sampler = &a.Sampler
	}
	r.notePointer(a.Address)
	r.notePointers(a.Bytes)
	return described
}

// Found implements [memory.Watcher]. It adds a block whose address the kernel has put together in a
// way that no search could see. The kernel has yet to touch it.
func (r *recorder) Found(b *memory.Block) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b.Owner() != nil {
		r.block(b)
	}
}

// FoundInHost implements [memory.Watcher].
func (r *recorder) FoundInHost(at uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.emit(Record{InHost: address(at)})
}

// Explained implements [launch.Witness].
func (r *recorder) Explained(f finding.Finding) { r.keep(&r.result.Findings, f) }

// Reported implements [launch.Witness].
func (r *recorder) Reported(f finding.Finding) { r.keep(&r.result.Outside, f) }

func (r *recorder) keep(list *[]finding.Finding, f finding.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.Notes = slices.Clone(f.Notes)
	*list = append(*list, f)
}

// End implements [launch.Witness].
func (r *recorder) End(out *launch.Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failed {
		return
	}
	for _, touched := range out.Footprint {
		if r.hostHasChanged(touched, out.Footprint) {
			r.fail(fmt.Errorf("the host wrote to %s while the kernel was using it, which no replay can repeat", touched.Block.Owner().Name()))
		}
	}
	r.result.measure(out, r.printed, r.blocks)
	r.emit(Record{Result: &r.result})
	r.inventory = inventory{}
}
