package jit

import "github.com/urmock/urmock/internal/compute/alu"

// Exit says how a segment ends.
type Exit struct {
	// Steps are where the thread goes on. The second is for when a condition that has been given
	// to [Builder.Decide] is false.
	Steps [2]int
	// If Jumps is set, the segment adds Cost to the thread's and goes straight on to the segment
	// at the step, within the thread's limits. If Continues is set, it goes on in any case and at no
	// cost. Otherwise it returns the step.
	Jumps, Continues bool
	Cost             uint64
}

// BeginSegment starts the description of a segment, which is a routine that stands in for some
// steps of an [alu.Thread]. It calculates in the first element of each vector.
func (c *Code) BeginSegment() *Builder {
	b := c.Begin()
	b.lone = true
	return b
}

func (c *Code) segmentAt(step int) *label {
	if c.segments == nil {
		c.segments = map[int]*label{}
	}
	if c.segments[step] == nil {
		c.segments[step] = new(label)
	}
	return c.segments[step]
}

// AddSegment compiles the segment that starts at a step. There must be one at each step that
// another jumps to.
//
// Besides the bases, the code has these general registers:
//
//	RAX  the condition, and then the next step
//	RCX  the thread's Cost, R10 its MaxCost and R8 its End
func (c *Code) AddSegment(b *Builder, step int, exit Exit) Routine {
	a, start := &c.assembler, Routine(len(c.assembler.text))
	a.bind(c.segmentAt(step))
	b.writeOutputs()
	code, _, stores := b.schedule()
	code = append(code, stores...)
	r := routine{allocator: newAllocator(a, b.nodes, code), lone: true}
	r.emit(code)
	c.spills = max(c.spills, int(r.spilled))

	goOn := func(step int) {
		if exit.Continues {
			a.jump(c.segmentAt(step))
			return
		}
		a.withWord(uint32(step), 0xB8) // mov eax, step
		if exit.Jumps {
			a.bytes(0x44, 0x39, 0xC0) // cmp eax, r8d
			a.jumpIf(ifNotBelow, &r.exit)
			a.bytes(0x49, 0x39, 0xCA) // cmp r10, rcx
			a.jumpIf(ifNotBelow, c.segmentAt(step))
		}
	}
	if exit.Jumps {
		a.withWord(uint32(exit.Cost), 0x48, 0x81, 0xC1) // add rcx, cost
	}
	var otherwise label
	if b.decision != nil {
		a.bytes(0xA8, 0x01) // test al, 1
		a.jumpIf(ifZero, &otherwise)
	}
	goOn(exit.Steps[0])
	a.bind(&r.exit)
	a.bytes(0xC3) // ret
	if b.decision != nil {
		a.bind(&otherwise)
		goOn(exit.Steps[1])
		a.bytes(0xC3) // ret
	}
	a.bind(&r.refuseAll)
	a.returnStep(step)
	return start
}

// returnStep ends a segment that has done nothing, so that the thread takes its step itself.
func (a *assembler) returnStep(step int) {
	a.withWord(uint32(step), 0xB8) // mov eax, step
	a.bytes(0xC3)                  // ret
}

// RunThread executes segments, starting with r, and returns the first step that they did not do.
// That is where one exits or jumps beyond the thread's limits, or the start of one that declines.
func (f *Frame) RunThread(r Routine, t *alu.Thread) (next int) {
	next, t.Cost = callSegment(f, r, uint(t.Lane), t.End, t.Cost, t.MaxCost)
	return next
}
