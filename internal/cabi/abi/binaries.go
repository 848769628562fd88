package abi

import (
	"runtime"
	"unsafe"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Go answers PROGRAM_INFO_BINARIES with the binaries end to end. In C the caller's
// buffer holds a pointer for each, and the binaries are written where those point.

func asksForBinaries(p ur.Params) (*ur.ProgramGetInfoParams, bool) {
	query, ok := p.(*ur.ProgramGetInfoParams)
	return query, ok && query.PropName == ur.ProgramInfoBinaries
}

func (s *Server) scatterBinaries(p *ur.ProgramGetInfoParams) error {
	sizes, err := info.Get(s.API, p.Program, info.ProgramBinarySizes)
	if err != nil {
		return err
	}
	p.PropSize = len(sizes) * int(unsafe.Sizeof(word(0)))
	if p.PropValue == nil {
		return nil
	}
	if len(p.PropValue) < p.PropSize {
		return ur.ErrInvalidSize
	}
	_, total := binaryStarts(nil, sizes)
	all := make([]byte, total)
	if _, err := s.API.ProgramGetInfo(p.Program, ur.ProgramInfoBinaries, all); err != nil {
		return err
	}
	for i, dst := range ur.Slice[cabi.Ptr[byte]](ur.PtrTo(p.PropValue), len(sizes)) {
		size := min(sizes[i], len(all))
		if dst != 0 {
			copy(dst.Slice(size), all)
		}
		all = all[size:]
	}
	return nil
}

func gatherBinaries(driver Driver, p *ur.ProgramGetInfoParams) error {
	raw := ur.Handler(func(p ur.Params) error {
		_, err := call(driver, formProgramGetInfo, p, 0)
		return err
	})
	sizes, err := info.Get(raw, p.Program, info.ProgramBinarySizes)
	if err != nil {
		return err
	}
	starts, total := binaryStarts(p.PropValue, sizes)
	switch {
	case p.PropValue == nil:
	case len(p.PropValue) < total:
		return ur.ErrInvalidSize
	default:
		_, err = raw.ProgramGetInfo(p.Program, p.PropName, ur.Bytes(starts))
		runtime.KeepAlive(p)
	}
	if err == nil {
		p.PropSize = total
	}
	return err
}

// binaryStarts returns the address of each binary in a buffer that has them end to end.
func binaryStarts(buffer []byte, sizes []int) (starts []uint64, total int) {
	starts = make([]uint64, len(sizes))
	for i, size := range sizes {
		starts[i] = ur.PtrTo(buffer).Add(total).Addr()
		total += size
	}
	return starts, total
}
