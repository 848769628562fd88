package exec

import (
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
)

// Conduct implements [launch.Predictable].
func (k *kernel) Conduct(l *launch.Launch) launch.Conduct {
	if l.Items() == 0 {
		return launch.Conduct{}
	}
	c, err := k.compile(l)
	if err != nil {
		return launch.Conduct{Observable: true}
	}
	return c.conduct
}

// noteConduct adds what a block does to the kernel's conduct.
func (c *code) noteConduct(b *ir.Block) {
	for _, v := range b.Code {
		switch v.Detail.(type) {
		case ir.Print, ir.Annotation:
			c.conduct.Observable = true
		}
		if v.Access() == nil || v.Args[0].Op == ir.Variable {
			continue
		}
		talks := v.Access().Volatile
		if v.Op == ir.Atomic {
			semantics := v.Args[semanticsArg]
			c.conduct.Atomics = true
			talks = semantics.Op != ir.Const || semantics.Imm&ir.SystemWide != 0 || polls(b)
		}
		c.conduct.TalksToHost = c.conduct.TalksToHost || talks
	}
}

// polls reports whether a block is in a loop that may wait for something else to change memory.
func polls(b *ir.Block) bool {
	for l := b.Loop; l != nil; l = l.Parent {
		if l.Polls {
			return true
		}
	}
	return false
}
