package exec

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/ieee"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
)

// maxShapes is how many compilations a kernel keeps.
const maxShapes = 32

type kernel struct {
	program   *Program
	entry     *spirv.Kernel
	info      launch.Info
	rules     lower.Rules
	variables []*spirv.Value // the module-scope variables in memory that it can reach
	err       error          // why it cannot be run

	mu       sync.Mutex
	compiled map[shape]*code
}

func newKernel(p *Program, entry *spirv.Kernel) *kernel {
	k := &kernel{program: p, entry: entry, info: launch.Info{Name: entry.Name, SubGroupSize: uint64(entry.SubgroupSize)}}
	k.info.NonUniform = entry.Language == spirv.OpenCLC2
	// Accept any arguments, so that the launch gets far enough to report which type is
	// unsupported.
	k.info.AnyArgs = entry.HasOpaqueParams()
	for dim, size := range entry.LocalSize {
		k.info.GroupSize[dim], k.info.MaxGroupSize[dim] = uint64(size), uint64(entry.MaxLocalSize[dim])
	}
	for i, v := range entry.Function.Params {
		param := lower.Param(v)
		param.Name = entry.ParamName(i)
		param.Type, param.Qualifiers = entry.Declaration(i)
		k.info.Params = append(k.info.Params, param)
	}
	needs, err := lower.Reach(entry)
	k.err = err
	if err != nil {
		return k
	}
	k.rules = p.rules(entry, needs)
	for _, v := range needs.Values {
		switch {
		case v.Op != spirv.OpVariable:
		case lower.InMemory(v):
			k.variables = append(k.variables, v)
		case v.Type.Storage == spirv.StorageClassWorkgroup:
			k.info.LocalMemory += uint64(v.Type.Elem.Size)
		}
	}
	k.info.Matrices = entry.Module().LargestWithMatrix() > 0 && slices.ContainsFunc(needs.Functions, (*spirv.Function).UsesMatrices)
	for _, f := range needs.Functions {
		for _, v := range f.Blocks[0].Instructions {
			if v.Op == spirv.OpVariable {
				k.info.PrivateMemory += uint64(v.Type.Elem.Size)
			}
		}
	}
	return k
}

func (k *kernel) Info() *launch.Info { return &k.info }

func (k *kernel) Run(l *launch.Launch, out *launch.Outcome) {
	if l.Items() > 0 && k.program.initializers.runBefore(k, l, out) {
		if l.Debugger != nil {
			l.Debugger.Debug(k, l)
		}
		k.run(l, out)
	}
}

func (k *kernel) run(l *launch.Launch, out *launch.Outcome) {
	c, err := k.compile(l)
	if err == nil {
		before := out.Work
		c.widened(l).launch(l, out)
		c.work.Add(out.Work - before)
		return
	}
	f := finding.Finding{Kind: finding.Unsupported, Message: fmt.Sprintf("kernel %s: %v", kernelname.Short(k.info.Name), err)}
	if cause, ok := errors.AsType[*lower.Error](err); ok && len(cause.Stack) > 0 {
		f.Notes = []finding.Note{{Text: "needed", Stack: cause.Stack}}
	}
	out.Failed, out.Findings = true, append(out.Findings, f)
}

func (k *kernel) compile(l *launch.Launch) (*code, error) {
	if k.err != nil {
		return nil, k.err
	}
	if l.GroupSize() > launch.MaxGroupSize {
		return nil, fmt.Errorf("the work-group is over the limit of %d work-items", launch.MaxGroupSize)
	}
	if l.Items() > launch.MaxItems {
		return nil, fmt.Errorf("the launch is over the limit of %d work-items", launch.MaxItems)
	}
	return k.compileFor(l, shapeOf(l, batchLanes))
}

func (k *kernel) compileFor(l *launch.Launch, key shape) (*code, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if c := k.compiled[key]; c != nil {
		return c, nil
	}
	defer ieee.Leave(ieee.Enter(ieee.Default)) // for folding constants
	f, err := k.translate(key, k.rules)
	if err != nil {
		return nil, err
	}
	plan, err := f.Prepare(int(l.GroupSize()), int(key.together), key.batching)
	if err != nil {
		return nil, err
	}
	c, err := generate(k, f, plan, int(key.subGroupSize))
	if err != nil {
		return nil, err
	}
	c.uneven = key.remainder != [3]uint64{}
	if k.compiled == nil || len(k.compiled) == maxShapes {
		k.compiled = map[shape]*code{}
	}
	k.compiled[key] = c
	return c, nil
}

// translate returns the optimised kernel, under the strictest rules that apply.
func (k *kernel) translate(key shape, rules lower.Rules) (*ir.Func, error) {
	f, err := lower.Kernel(k.entry, lower.Config{
		LocalSize: key.localSize, Remainder: key.remainder, SubGroupSize: key.subGroupSize, Addresses: k.program.addresses,
		Rules: rules, Probed: k.program.book != nil, Debug: k.program.Debug,
	})
	if err != nil {
		return nil, err
	}
	if err := f.Optimize(); err != nil {
		return nil, err
	}
	if refined, stricter := rules.Refine(f); stricter {
		return k.translate(key, refined)
	}
	return f, nil
}
