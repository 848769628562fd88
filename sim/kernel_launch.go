package sim

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
)

var errKernelFailed = errors.New("a kernel was cut short")

// grid is the range of a launch. In the dimensions beyond dims, the sizes are 1.
type grid struct {
	dims                  int
	offset, global, local [3]uint64
	// cooperative is set if all work-groups must run at once.
	cooperative bool
}

func volume(sizes [3]uint64) uint64 { return mulAdd(mulAdd(sizes[0], sizes[1], 0), sizes[2], 0) }

// newGrid checks a range. The offset and the local size may be empty.
func newGrid(l *limits, described *launch.Info, offset, global, local []int) (grid, error) {
	g := grid{dims: len(global), global: [3]uint64{1, 1, 1}, local: [3]uint64{1, 1, 1}}
	if g.dims < 1 || g.dims > 3 {
		return grid{}, ur.ErrInvalidWorkDimension.Because("the global size has %d dimensions, not 1 to 3", g.dims)
	}
	widen(&g.offset, offset)
	widen(&g.global, global)
	widen(&g.local, local)
	if volume(g.global) > math.MaxInt64 || slices.Min(global) < 0 || len(offset) > 0 && slices.Min(offset) < 0 {
		return grid{}, ur.ErrInvalidValue.Because("the global size %v or the offset %v is negative or too large", slices.Clone(global), slices.Clone(offset))
	}
	switch required := described.GroupSize; {
	case len(local) == 0 && required[0] == 0:
		l.suggestGroup(described, g.local[:g.dims], g.global[:g.dims])
	case len(local) == 0:
		g.local = required
	case required[0] != 0 && g.local != required:
		return grid{}, ur.ErrInvalidWorkGroupSize.Because("the kernel requires the local size %v, got %v", required, g.local)
	}
	for d, size := range g.local {
		switch {
		case size == 0 || size > max(1, l.maxItemSizes[d]):
			return grid{}, ur.ErrInvalidWorkGroupSize.Because("the local size is %d in dimension %d, where the device allows 1 to %d", int64(size), d, l.maxItemSizes[d])
		case size > allowedBy(described, d):
			return grid{}, ur.ErrInvalidWorkGroupSize.Because("the local size is %d in dimension %d, where the kernel allows up to %d", size, d, allowedBy(described, d))
		case size > 1 && g.global[d]%size != 0 && !described.NonUniform:
			return grid{}, ur.ErrInvalidWorkGroupSize.Because("the local size %d does not divide the global size %d in dimension %d", size, g.global[d], d)
		}
	}
	if volume(g.local) > l.maxGroupSize {
		return grid{}, ur.ErrInvalidWorkGroupSize.Because("a work-group of %d is above the device's limit of %d", volume(g.local), l.maxGroupSize)
	}
	return g, nil
}

func (g *grid) groups() uint64 {
	return (&launch.Launch{GlobalSize: g.global, LocalSize: g.local}).GroupCount()
}

func asksToCooperate(p ur.KernelLaunchProperty) bool {
	return p.ID == ur.KernelLaunchPropertyIDCooperative && p.Value.Cooperative != 0
}

// allowedBy returns the largest local size that a kernel allows in a dimension.
func allowedBy(described *launch.Info, dim int) uint64 {
	return cmp.Or(described.MaxGroupSize[dim], math.MaxUint64)
}

func (g *grid) uniform() bool {
	return g.global[0]%g.local[0] == 0 && g.global[1]%g.local[1] == 0 && g.global[2]%g.local[2] == 0
}

func widen(to *[3]uint64, sizes []int) {
	for d, size := range sizes {
		to[d] = uint64(size)
	}
}

// suggestGroup sets local to the largest usual work-group that divides a range.
func (l *limits) suggestGroup(described *launch.Info, local, global []uint64) {
	const usual = 256
	room := min(l.maxGroupSize, usual)
	for d := range local {
		size := max(min(room, l.maxItemSizes[d], allowedBy(described, d), global[d]), 1)
		for global[d]%size != 0 {
			size--
		}
		local[d], room = size, room/size
	}
}

// kernelLaunch is the work of running a kernel.
type kernelLaunch struct {
	grid
	arguments
	body       launch.Kernel
	executable executable
	// These are what the launch was checked against.
	device     *device
	limits     *limits
	generation uint32
	// held is the program, and the objects among the arguments.
	held []*handles.Object
}

// newLaunch checks a launch of k on d. Its arguments must not change afterwards.
func (m *Machine) newLaunch(k *kernelObject, d *device, args arguments, g grid) (*kernelLaunch, error) {
	l := &kernelLaunch{grid: g, arguments: args, device: d, limits: d.limits(), held: []*handles.Object{k.program.identity()}}
	l.generation = k.program.generation.Load()
	var err error
	l.executable, err = k.program.executableOn(d)
	if err != nil {
		return nil, err
	}
	if len(args.constants) > 0 {
		l.executable, err = l.executable.specialized(args.constants)
		if err != nil {
			return nil, ur.ErrInvalidProgramExecutable.Because("with the kernel's constants, %v", err)
		}
	}
	l.body = l.executable.kernel(k.info.Name)
	if l.body == nil && k.isDummy() {
		l.body = kernel.Declare(k.info.Name)
	}
	required := k.info.SubGroupSize
	unset := slices.IndexFunc(args.list, func(arg launch.Arg) bool { return arg.Kind == 0 })
	switch {
	case l.body == nil || !slices.Equal(l.body.Info().Params, k.info.Params):
		return nil, ur.ErrInvalidProgramExecutable.Because("the build of %v for %v has no kernel like %v", k.program, d, k)
	case !k.info.AnyArgs && unset >= 0:
		return nil, ur.ErrInvalidKernelArgs.Because("%s was never set", describeParam(k.info, uint32(unset)))
	case args.localMemory(k.info) > l.limits.localMemory:
		return nil, ur.ErrOutOfResources.Because("a work-group needs %d bytes of local memory, and %v has %d", args.localMemory(k.info), d, l.limits.localMemory)
	case required != 0 && !slices.Contains(l.limits.subGroupSizes, uint32(required)):
		return nil, ur.ErrInvalidKernelAttributeValue.Because("the kernel requires sub-groups of %d, and %v has %v", required, d, l.limits.subGroupSizes)
	}
	if g.cooperative {
		if most := l.limits.cooperativeGroups(volume(g.local), args.localMemory(k.info)); g.groups() > most {
			return nil, ur.ErrOutOfResources.Because("a cooperative launch has %d work-groups, and %v holds only %d such at once", g.groups(), d, most)
		}
	}
	if skip := m.config.Skip; skip != nil && skip(k.info.Name) {
		l.body = launch.Declared(*k.info)
	}
	for _, o := range args.objects {
		if o != nil {
			l.held = append(l.held, o)
			if v, ok := o.Value().(value); ok && v.base().wraps != nil {
				l.held = append(l.held, v.base().identity())
			}
		}
	}
	return l, nil
}

// launchOf returns a launch of k with its present arguments, once the given ones are set.
func (m *Machine) launchOf(fn ur.Function, k *kernelObject, d *device, offset, global, local []int, given []givenArg, properties []ur.KernelLaunchProperty) (*kernelLaunch, error) {
	limits := d.limits()
	g, err := newGrid(limits, k.info, offset, global, local)
	if err != nil {
		return nil, err
	}
	g.cooperative = slices.ContainsFunc(properties, asksToCooperate)
	if k.info.NonUniform && !g.uniform() && k.program.needsUniformGroups(d) {
		return nil, ur.ErrInvalidWorkGroupSize.Because("the local size %v does not divide the global size %v, as -cl-uniform-work-group-size demands", g.local, g.global)
	}
	k.mu.Lock()
	err = k.setArgs(given...)
	l := k.last
	if err == nil && (l == nil || l.grid != g || l.device != d || l.limits != limits || l.generation != k.program.generation.Load()) {
		l, err = m.newLaunch(k, d, k.launchArgs(), g)
		if err == nil {
			k.last = l
		}
	}
	k.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if err := l.checkSize(); err != nil {
		return nil, err
	}
	return l, m.checkArguments(fn, l)
}

// checkSize refuses a launch that would seem to hang, as one with a wrong size does.
func (l *kernelLaunch) checkSize() error {
	if items := volume(l.global); items > launch.MaxItems && l.hasBody() {
		return ur.ErrOutOfResources.Because("%d work-items are more than the limit of %d for one launch", items, launch.MaxItems)
	}
	return nil
}

// checkArguments reports an argument that was released or freed since it was set.
func (m *Machine) checkArguments(fn ur.Function, l *kernelLaunch) error {
	described := l.body.Info()
	for i, o := range l.arguments.objects {
		if o != nil && o.RefCount() == 0 {
			m.reportCall(finding.UseAfterFree, fn, history(o), "argument %d of kernel %s is %v, which was already released", i, misuse.Kernel(kernelname.Short(described.Name)), o)
			return ur.InvalidHandle(o.Handle().Kind())
		}
		// A kernel with a body may never dereference the pointer, and is caught if it does.
		if address := l.list[i].Address; address != 0 && described.AnyArgs {
			if block := m.core().space.Find(address); block != nil && isFreed(block) {
				m.reportCall(finding.UseAfterFree, fn, notesOn(block), "argument %d of kernel %s is %s, which was already freed", i, misuse.Kernel(kernelname.Short(described.Name)), named(block))
				return ur.ErrInvalidMemObject
			}
		}
	}
	return nil
}

func (l *kernelLaunch) objects() []*handles.Object { return l.held }

func (l *kernelLaunch) hasBody() bool { return !l.body.Info().AnyArgs }

func (l *kernelLaunch) names(space *memory.Space, visit func(*memory.Block)) {
	for address := range l.addresses {
		if block := space.Find(address); block != nil && address-block.Address() < block.Size() {
			visit(block)
		}
	}
	for i := range l.list {
		if block := l.list[i].View.Block; block != nil {
			visit(block)
		}
	}
}

func (l *kernelLaunch) run(c *command) (uint64, error) {
	if volume(l.global) == 0 {
		return 0, nil
	}
	for i := range l.list {
		// The host may have freed the memory behind a buffer.
		if view := l.list[i].View; view.Block != nil && view.Block.Kind() == memory.Host {
			if err := c.reach(view, race.Read); err != nil {
				return 0, err
			}
		}
	}
	core, described := c.machine.core(), l.body.Info()
	l.dispatch(c, &core.launch)
	l.executable.bind(&core.launch, described)
	core.outcome = launch.Outcome{}
	if w := c.witness(); w != nil {
		defer l.beginWitness(c, w, &core.launch)(&core.outcome)
	}
	defer l.applyOutcome(c, &core.outcome)
	c.machine.meter.Run(l.body, &core.launch, &core.outcome)
	elapsed := l.limits.launchLatency + duration(core.outcome.Work, l.limits.throughput)
	if core.outcome.Failed {
		return elapsed, errKernelFailed
	}
	return elapsed, nil
}

// supportsLaunch reports whether the device takes a launch with a property.
func (l *limits) supportsLaunch(property ur.KernelLaunchProperty) bool {
	switch property.ID {
	case ur.KernelLaunchPropertyIDIgnore:
		return true
	case ur.KernelLaunchPropertyIDCooperative:
		return property.Value.Cooperative == 0 || l.launchProperties&ur.KernelLaunchPropertiesFlagCooperative != 0
	case ur.KernelLaunchPropertyIDClusterDimension:
		return l.launchProperties&ur.KernelLaunchPropertiesFlagClusterDimension != 0
	case ur.KernelLaunchPropertyIDWorkGroupMemory:
		return l.launchProperties&ur.KernelLaunchPropertiesFlagWorkGroupMemory != 0
	case ur.KernelLaunchPropertyIDOpportunisticQueueSerialize:
		return l.launchProperties&ur.KernelLaunchPropertiesFlagOpportunisticQueueSerialize != 0
	}
	return false
}

// checkLaunch returns refusal if the device lacks one of a launch's properties.
func (d *device) checkLaunch(properties []ur.KernelLaunchProperty, refusal ur.Result) error {
	for _, property := range properties {
		if !d.limits().supportsLaunch(property) {
			return refusal.Because("%v does not support %v", d, property.ID)
		}
	}
	return nil
}

// EnqueueKernelLaunch implements [ur.API].
func (m *Machine) EnqueueKernelLaunch(queueHandle ur.Queue, h ur.Kernel, offset, global, local []int, properties []ur.KernelLaunchProperty, waitList []ur.Event, event *ur.Event) error {
	const fn = ur.FunctionEnqueueKernelLaunch
	k, q, err := m.kernelQueue(fn, h, queueHandle)
	if err != nil {
		return err
	}
	if err := q.device.checkLaunch(properties, ur.ErrUnsupportedFeature); err != nil {
		return err
	}
	l, err := m.launchOf(fn, k, q.device, offset, global, local, nil, properties)
	if err != nil {
		return err
	}
	return m.enqueue(q, request{fn: fn, kind: ur.CommandKernelLaunch, waitList: waitList, event: event}, l)
}
