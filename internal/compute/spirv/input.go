package spirv

import (
	"encoding/binary"
)

// Input is one of the binaries that a module was made from, with its settings.
type Input struct {
	Binary []byte
	// Constants are as for [Module.Specialize].
	Constants map[uint32][]byte
	// FlushesDenormals is as for [Module.FlushingDenormals].
	FlushesDenormals bool
}

// Inputs returns the binaries that, loaded and linked in order, make the module again.
func (m *Module) Inputs() []Input {
	sources := make([]Input, len(m.sources))
	for i, s := range m.sources {
		data, _ := binary.Append(nil, binary.LittleEndian, s.words) // Words always encode.
		sources[i] = Input{data, s.specs, s.flushesSingles}
	}
	return sources
}

// Load parses a binary and applies its settings.
func (s Input) Load() (*Module, error) {
	module, err := Parse(s.Binary)
	if err == nil {
		module, err = module.Specialize(s.Constants)
	}
	if err == nil && s.FlushesDenormals {
		module, err = module.FlushingDenormals()
	}
	return module, err
}
