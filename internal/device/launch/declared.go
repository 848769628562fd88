package launch

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/device/memory"
)

// Declared returns a kernel with no body, for tests that care only about calls.
// It takes any arguments and has no footprint. Because a real body might have
// written it, the memory that it is given counts as initialised, and that
// includes the blocks whose addresses lie in a value such as a struct.
func Declared(info Info) Kernel {
	info.AnyArgs = true
	return &declared{info}
}

type declared struct{ info Info }

func (k *declared) Info() *Info { return &k.info }

func (*declared) Run(l *Launch, out *Outcome) {
	out.Work += l.Items()
	for i := range l.Args {
		arg := &l.Args[i]
		if arg.View.Block != nil {
			arg.View.MarkInitialized()
		}
		initializeAt(l.Space, arg.Address)
		for rest := arg.Bytes; len(rest) >= 8; rest = rest[8:] {
			initializeAt(l.Space, binary.LittleEndian.Uint64(rest))
		}
	}
}

func initializeAt(space *memory.Space, address uint64) {
	if !memory.IsDeviceAddress(address) {
		return
	}
	if block := space.Find(address); block != nil {
		block.View().MarkInitialized()
	}
}

// Declarations describes those of the kernels that have no body.
func Declarations[K Kernel](kernels []K) (infos []Info) {
	for _, k := range kernels {
		if d, ok := Kernel(k).(*declared); ok {
			infos = append(infos, d.info)
		}
	}
	return infos
}
