// Package capture turns one launch of a SPIR-V kernel into a file that holds all that it needs, and
// that file into the same launch again. docs/capture.md describes the use and the format.
//
// In a native program, a [Picker] finds the launch and sends its [Record] values, which a [Writer]
// puts into the file. All that the kernel is given is sent before it starts, so a hang or a crash
// loses only the [Result]. [Read] makes a [Replay] of the file.
//
// Blocks keep their addresses in a replay, so nothing has to know which bytes are pointers.
package capture

import (
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

const (
	formatName = "urmock capture"
	// formatVersion changes when a field goes or changes its meaning.
	formatVersion = 1
)

// Record is a line of a file. One field is set. Owners, origins and blocks are each numbered from 1,
// in their order in the file, and come before the records that refer to them.
type Record struct {
	Capture *Header  `json:"capture,omitzero"`
	Module  *module  `json:"module,omitzero"`
	Owner   *owner   `json:"owner,omitzero"`
	Origin  *origin  `json:"origin,omitzero"`
	Block   *block   `json:"block,omitzero"`
	Part    *part    `json:"part,omitzero"`
	Mapping *mapping `json:"mapping,omitzero"`
	Pages   *pages   `json:"pages,omitzero"`
	Image   *image   `json:"image,omitzero"`
	// InHost is an address in the program's ordinary memory that the kernel tried to use.
	InHost address `json:"inHost,omitzero"`
	// Launch follows all that was known before the kernel started.
	Launch *dispatch `json:"launch,omitzero"`
	Result *Result   `json:"result,omitzero"`
}

// Notes returns the record's lists of notes, whose stacks may hold addresses in the program.
func (r *Record) Notes() (lists [][]finding.Note) {
	switch {
	case r.Owner != nil:
		lists = append(lists, r.Owner.Remarks)
	case r.Launch != nil:
		lists = append(lists, r.Launch.Notes)
	case r.Result != nil:
		for _, findings := range [][]finding.Finding{r.Result.Findings, r.Result.Outside} {
			for _, f := range findings {
				lists = append(lists, f.Notes)
			}
		}
	}
	return lists
}

// Header is the first record. Only its format and version matter to a replay.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Release is the version of urmock that made the file.
	Release string `json:"release"`
	Program string `json:"program"`
	Device  string `json:"device"`
	// Kernel is the name that findings show, and Number says which of its launches this is.
	Kernel string `json:"kernel"`
	Number int    `json:"number"`
}

// module is a [spirv.Input].
type module struct {
	Constants        map[uint32]hexBytes `json:"constants,omitempty"`
	FlushesDenormals bool                `json:"flushesDenormals,omitzero"`
	Binary           packed              `json:"binary"`
}

// owner is a [memory.Owner] whose answers are fixed.
type owner struct {
	Title   string         `json:"name"`
	Remarks []finding.Note `json:"notes,omitempty"`
	// Cause and Stack are those of a [check.UndefinedResult].
	Cause string          `json:"cause,omitzero"`
	Stack []finding.Frame `json:"stack,omitempty"`
}

func (o *owner) Name() string          { return o.Title }
func (o *owner) Notes() []finding.Note { return o.Remarks }

// origin is a [memory.Origin].
type origin struct {
	Owner    int  `json:"owner"`
	Global   bool `json:"global,omitzero"`
	Computed bool `json:"computed,omitzero"`
}

// block is a [memory.Layout] with an owner.
type block struct {
	Owner   int        `json:"owner"`
	Kind    string     `json:"kind"`
	Address address    `json:"address"`
	Size    uint64     `json:"size"`
	Freed   bool       `json:"freed,omitzero"`
	Wrapped bool       `json:"wrapped,omitzero"`
	Near    [2]address `json:"near,omitzero"`
	Written hexBytes   `json:"written,omitempty"`
	// NoAtomics says why the device cannot access the block atomically, if it cannot.
	NoAtomics string `json:"noAtomics,omitzero"`
}

var (
	blockKinds = []string{memory.Device: "device", memory.Host: "host", memory.Reserved: "reserved"}
	accesses   = []string{memory.NoAccess: "none", memory.ReadOnly: "read", memory.ReadWrite: "read-write"}
)

// view is a [memory.View].
type view struct {
	Block  int    `json:"block"`
	Offset uint64 `json:"offset,omitzero"`
	Size   uint64 `json:"size"`
}

// part is a [memory.Part].
type part struct {
	view
	Owner int  `json:"owner"`
	Freed bool `json:"freed,omitzero"`
}

// mapping is a [memory.Mapping] in a reserved block.
type mapping struct {
	Block  int    `json:"block"`
	Offset uint64 `json:"offset"`
	Target view   `json:"target"`
	Access string `json:"access"`
}

// pages is a [memory.Pages].
type pages struct {
	Block   int    `json:"block"`
	Offset  uint64 `json:"offset"`
	Count   uint64 `json:"count"`
	Origins []int  `json:"origins,omitempty"`
	Marks   packed `json:"marks,omitempty"`
	Data    packed `json:"data"`
}

// dispatch is a [launch.Launch] with its kernel's [exec.Recipe].
type dispatch struct {
	Symbol       string    `json:"symbol"`
	Dims         int       `json:"dims"`
	Offset       [3]uint64 `json:"offset"`
	GlobalSize   [3]uint64 `json:"globalSize"`
	LocalSize    [3]uint64 `json:"localSize"`
	SubGroupSize uint64    `json:"subGroupSize"`
	Args         []arg     `json:"args"`

	Variables    map[int]address `json:"variables,omitempty"`
	Initializers []string        `json:"initializers,omitempty"`

	Resident    uint64 `json:"resident,omitzero"`
	Cooperative bool   `json:"cooperative,omitzero"`
	SeesParts   bool   `json:"seesParts,omitzero"`
	StepBudget  uint64 `json:"stepBudget,omitzero"`
	// Shuffle is the seed of a random schedule.
	Shuffle *address `json:"shuffle,omitzero"`
	// DeviceLimit ends the device addresses that had been handed out.
	DeviceLimit address `json:"deviceLimit"`
	// Notes say where the launch was enqueued.
	Notes []finding.Note `json:"notes,omitempty"`
}

// arg is a [launch.Arg].
type arg struct {
	Kind      string         `json:"kind"`
	Bytes     hexBytes       `json:"bytes,omitempty"`
	Address   address        `json:"address,omitzero"`
	View      *view          `json:"view,omitzero"`
	Owner     int            `json:"owner,omitzero"`
	ReadOnly  bool           `json:"readOnly,omitzero"`
	WriteOnly bool           `json:"writeOnly,omitzero"`
	Size      uint64         `json:"size,omitzero"`
	Image     *texel.Image   `json:"image,omitzero"`
	Sampler   *texel.Sampler `json:"sampler,omitzero"`
}

// address is written as a string, since many readers of JSON would round such a number.
type address uint64

func (a address) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%#x", uint64(a)), nil }

func (a *address) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 0, 64)
	if err != nil {
		return fmt.Errorf("want an address such as 0x1000, found %.40q", text)
	}
	*a = address(n)
	return nil
}

// hexBytes are few enough to be read, or changed, by hand.
type hexBytes []byte

func (h hexBytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}
