package symbols

import (
	"debug/dwarf"
	"slices"

	"github.com/urmock/urmock/finding"
)

// sourceFrames returns what DWARF knows of an address, innermost first.
func (m *module) sourceFrames(at finding.Frame) []finding.Frame {
	if m.debug == nil {
		return nil
	}
	entries := m.debug.Reader()
	unit, err := entries.SeekPC(at.Address)
	if err != nil {
		return nil
	}
	lines, err := m.debug.LineReader(unit)
	if err != nil || lines == nil {
		return nil
	}
	at.File, at.Line = lineAt(lines, at.Address)
	files := lines.Files()

	var frames []finding.Frame
	for _, function := range slices.Backward(m.functionsAt(entries, at.Address)) {
		at.Function = m.nameOf(function)
		frames = append(frames, at)
		file, _ := function.Val(dwarf.AttrCallFile).(int64)
		line, _ := function.Val(dwarf.AttrCallLine).(int64)
		if at.File, at.Line = "", int(line); uint64(file) < uint64(len(files)) && files[file] != nil {
			at.File = files[file].Name
		}
	}
	if len(frames) == 0 {
		return []finding.Frame{at}
	}
	return frames
}

// lineAt stands in for LineReader.SeekPC, which takes a table's sequences to be in
// order. Those of C++, one for each inline function, are not.
func lineAt(lines *dwarf.LineReader, address uint64) (file string, line int) {
	row, next := dwarf.LineEntry{EndSequence: true}, dwarf.LineEntry{}
	for ; lines.Next(&next) == nil; row = next {
		if !row.EndSequence && row.Address <= address && address < next.Address && row.File != nil {
			file, line = row.File.Name, row.Line
		}
	}
	return file, line
}

// functionsAt reads the rest of a unit, and returns the function that holds an
// address followed by those inlined there.
func (m *module) functionsAt(entries *dwarf.Reader, address uint64) (functions []*dwarf.Entry) {
	for {
		entry, err := entries.Next()
		if err != nil || entry == nil || entry.Tag == dwarf.TagCompileUnit {
			return functions
		}
		switch {
		case entry.Tag == dwarf.TagSubprogram && m.holds(entry, address):
			functions = []*dwarf.Entry{entry}
		case entry.Tag == dwarf.TagInlinedSubroutine && m.holds(entry, address):
			functions = append(functions, entry)
		}
	}
}

func (m *module) holds(entry *dwarf.Entry, address uint64) bool {
	ranges, _ := m.debug.Ranges(entry) // A damaged entry holds nothing.
	// The linker moves the code that it discards to address 0.
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] > 1 && r[0] <= address && address < r[1] })
}

// nameOf follows an inlined call to its definition, and that to its declaration.
func (m *module) nameOf(entry *dwarf.Entry) (name string) {
	const maxLinks = 4
	for range maxLinks {
		if linkage, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return Demangle(linkage)
		}
		if plain, ok := entry.Val(dwarf.AttrName).(string); ok {
			name = plain
		}
		link, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			if link, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset); !ok {
				break
			}
		}
		entries := m.debug.Reader()
		entries.Seek(link)
		if entry, _ = entries.Next(); entry == nil {
			break
		}
	}
	return name
}
