package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// unit is some source with the constants that it was compiled with. Its exported
// fields are what a program's binary holds.
type unit struct {
	Source    []byte
	Constants constants
	// FlushesDenormals is set once it has been built with an option that asks for that.
	FlushesDenormals bool `json:",omitempty"`

	// parse reads the source once. It is nil unless that is SPIR-V.
	parse func() (*spirv.Module, error)
	// open gives the unit a kernel of every name, and names are those that it lists.
	open  bool
	names []string
	// uniform is set once it has been built for work-groups of one size.
	uniform bool
}

func newUnit(source []byte, values constants) unit {
	u := unit{Source: source, Constants: values}
	if spirv.HasMagic(source) {
		u.parse = sync.OnceValues(func() (*spirv.Module, error) { return spirv.Parse(source) })
	}
	return u
}

func (u unit) isSPIRV() bool { return u.parse != nil }

// hasSettingsOf reports whether two builds of one source make the same executable.
func (u unit) hasSettingsOf(other unit) bool {
	return u.FlushesDenormals == other.FlushesDenormals && maps.EqualFunc(u.Constants, other.Constants, bytes.Equal)
}

// compile returns what is wrong with the units, each taken alone.
func compile(units []unit) error {
	for _, u := range units {
		if u.isSPIRV() {
			if _, err := u.parse(); err != nil {
				return err
			}
		}
	}
	return nil
}

// binaryMagic starts a binary that is more than one unit's source.
const binaryMagic = "urmock binary 1\n"

func encodeBinary(units []unit) []byte {
	switch {
	case len(units) == 0:
		return nil
	case len(units) == 1 && len(units[0].Constants) == 0 && !units[0].FlushesDenormals:
		return units[0].Source
	}
	encoded, _ := json.Marshal(units) // Bytes and numbers always encode.
	return append([]byte(binaryMagic), encoded...)
}

func decodeBinary(binary []byte) ([]unit, error) {
	if len(binary) == 0 {
		return nil, ur.ErrInvalidValue.Because("a binary has no bytes")
	}
	encoded, ok := bytes.CutPrefix(binary, []byte(binaryMagic))
	if !ok {
		return []unit{newUnit(bytes.Clone(binary), nil)}, nil
	}
	var units []unit
	if json.Unmarshal(encoded, &units) != nil || len(units) == 0 {
		return nil, ur.ErrInvalidNativeBinary
	}
	for i, u := range units {
		units[i] = newUnit(u.Source, u.Constants)
		units[i].FlushesDenormals = u.FlushesDenormals
	}
	return units, nil
}

// executable is a program that is loaded on one device. It is safe for concurrent use.
type executable interface {
	kernelNames() []string
	// kernel returns nil if there is none of that name.
	kernel(name string) launch.Kernel
	global(name string) (memory.View, bool)
	// bind gives a launch of one of the kernels what it needs from the program.
	bind(l *launch.Launch, info *launch.Info)
	// specialized returns the executable with some constants changed, and the same
	// globals. It lasts until this one is unloaded.
	specialized(values constants) (executable, error)
	// unresolved says which imports are left for a dynamic link, or returns nil if none is.
	unresolved() error
	// log returns what the build had to say.
	log() string
	// unload frees the globals.
	unload()
}

func (m *Machine) load(p *program, d *device, units []unit, s step) (executable, error) {
	switch {
	case !slices.ContainsFunc(units, unit.isSPIRV):
		return newRegistered(m, p, units), nil
	case slices.ContainsFunc(units, func(u unit) bool { return !u.isSPIRV() }):
		return nil, errors.New("SPIR-V cannot be linked with a program of Go kernels")
	}
	return m.loadSPIRV(d, units, s)
}

// IsBinary reports whether data starts as the binary of a SPIR-V program does.
func IsBinary(data []byte) bool {
	return spirv.HasMagic(data) || bytes.HasPrefix(data, []byte(binaryMagic))
}
