package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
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
	conduct := c.conduct
	conduct.TalksToHost = slices.ContainsFunc(c.channels, func(root *ir.Value) bool { return mayLeadToHost(root, l) })
	return conduct
}

// mayLeadToHost reports whether the pointers that a launch derives from root may be into memory
// that the host can touch.
func mayLeadToHost(root *ir.Value, l *launch.Launch) bool {
	if root.Op == ir.Const {
		return false // It is a variable of the program.
	}
	if root.Op != ir.Input || root.Detail != ir.Argument {
		return true
	}
	arg := &l.Args[uint32(root.Imm)]
	block := arg.View.Block
	if block == nil {
		address := arg.Address
		if arg.Kind == launch.Value {
			address = wordAt(arg.Bytes, int(root.Imm>>32))
		}
		block = l.Space.Find(address)
	}
	return block == nil || block.Kind() != memory.Device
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
		if talks {
			c.conduct.TalksToHost, c.channels = true, append(c.channels, v.Args[0])
		}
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
