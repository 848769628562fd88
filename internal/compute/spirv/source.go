package spirv

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// SourceFile is the text of a file that a module was compiled from.
type SourceFile struct{ Path, Text string }

// maxSourceChunk is how many bytes of text fit in one instruction, with room to spare.
const maxSourceChunk = 1 << 17

// WithSources returns a little-endian binary that also carries some texts. That is for sources
// which are in no file, so that nothing else could show their lines. A binary that states no
// language is returned as it is.
func WithSources(module []byte, files ...SourceFile) []byte {
	const boundAt = 12
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(module[at:]) }
	at := 4 * headerWords
	for at+12 <= len(module) && Op(word(at)&0xffff) != OpSource && word(at)>>16 > 0 {
		at += 4 * int(word(at)>>16)
	}
	if at+12 > len(module) || Op(word(at)&0xffff) != OpSource {
		return module
	}
	out, id := slices.Clone(module[:at]), word(boundAt)
	for _, file := range files {
		out = appendWithString(out, OpString, file.Path, id)
		// A string ends at its first NUL, which compilers take for white space.
		chunk, rest := cutChunk(strings.ReplaceAll(file.Text, "\x00", " "))
		out = appendWithString(out, OpSource, chunk, word(at+4), word(at+8), id)
		for rest != "" {
			chunk, rest = cutChunk(rest)
			out = appendWithString(out, OpSourceContinued, chunk)
		}
		id++
	}
	binary.LittleEndian.PutUint32(out[boundAt:], id)
	return append(out, module[at:]...)
}

// cutChunk splits off as much text as one instruction takes, and keeps characters whole.
func cutChunk(text string) (chunk, rest string) {
	n := min(len(text), maxSourceChunk)
	for n < len(text) && n < maxSourceChunk+utf8.UTFMax && !utf8.RuneStart(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// appendWithString appends an instruction whose last operand is a string.
func appendWithString(out []byte, op Op, text string, operands ...uint32) []byte {
	out = binary.LittleEndian.AppendUint32(out, uint32(2+len(operands)+len(text)/4)<<16|uint32(op))
	for _, operand := range operands {
		out = binary.LittleEndian.AppendUint32(out, operand)
	}
	return append(append(out, text...), make([]byte, 4-len(text)%4)...)
}

// SourceText returns the text of the file that [Value.Frames] calls path, if v's module carries it.
func (v *Value) SourceText(path string) (text string, carried bool) {
	const file = 2 // the operand, after the language and its version
	u := v.unit
	for _, at := range u.sources {
		_, operands := u.instruction(at)
		if len(operands) <= file+1 || u.file(operands[file]) != path {
			continue
		}
		var whole strings.Builder
		whole.WriteString(literalString(operands[file+1:]))
		for at += u.words[at] >> 16; int(at) < len(u.words); at += u.words[at] >> 16 {
			op, more := u.instruction(at)
			if op != OpSourceContinued {
				break
			}
			whole.WriteString(literalString(more))
		}
		return whole.String(), true
	}
	return "", false
}

// sourceNames holds the answers of [Value.SourceName].
type sourceNames struct {
	mu     sync.Mutex
	byPath map[string]string
}

// SourceName returns a name for the text that v's module carries for a path, such as
// "source-1a2b3c4d5e6f.cl", or "" if it carries none. It tells apart the texts that have one path.
func (v *Value) SourceName(path string) string {
	known := &v.unit.sourceNames
	known.mu.Lock()
	defer known.mu.Unlock()
	name, isKnown := known.byPath[path]
	if isKnown {
		return name
	}
	if text, carried := v.SourceText(path); carried {
		hash, extension := fnv.New64a(), filepath.Ext(path)
		_, _ = io.WriteString(hash, text)
		name = fmt.Sprintf("%s-%012x%s", strings.TrimSuffix(filepath.Base(path), extension), hash.Sum64()>>16, extension)
	}
	if known.byPath == nil {
		known.byPath = map[string]string{}
	}
	known.byPath[path] = name
	return name
}

// Location is equal for instructions that are sure to have the same [Value.Frames].
type Location struct {
	function    *Function
	line, scope uint32
}

// Location returns where an instruction is in the source.
func (v *Value) Location() Location { return Location{v.Block.Function, v.line, v.scope} }

// HasLine reports whether the module gives the instruction a source line.
func (v *Value) HasLine() bool { return v.line != 0 }
