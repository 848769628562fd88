package symbols

import (
	"debug/dwarf"
	"slices"

	"github.com/urmock/urmock/finding"
)

// unit is what one compilation unit tells of its addresses. It is read once, since a
// SYCL program's takes milliseconds.
type unit struct {
	files []*dwarf.LineFile
	// The rows are not sorted by address, as each inline function of C++ has its own sequence.
	rows []row
	// A function is followed by those that are inlined in it.
	functions []function
}

type span [2]uint64

func (s span) holds(address uint64) bool { return s[0] <= address && address < s[1] }

type row struct {
	span
	file *dwarf.LineFile
	line int
}

type function struct {
	span
	entry *dwarf.Entry
}

// sourceFrames returns what DWARF knows of an address, innermost first.
func (m *module) sourceFrames(at finding.Frame) []finding.Frame {
	u := m.unitAt(at.Address)
	if u == nil {
		return nil
	}
	for _, r := range u.rows {
		if r.holds(at.Address) {
			at.File, at.Line = r.file.Name, r.line
		}
	}
	var frames []finding.Frame
	for _, f := range slices.Backward(u.functions) {
		if !f.holds(at.Address) {
			continue
		}
		at.Function = m.nameOf(f.entry)
		frames = append(frames, at)
		if f.entry.Tag == dwarf.TagSubprogram {
			break
		}
		file, _ := f.entry.Val(dwarf.AttrCallFile).(int64)
		line, _ := f.entry.Val(dwarf.AttrCallLine).(int64)
		at.File, at.Line = "", int(line)
		if uint64(file) < uint64(len(u.files)) && u.files[file] != nil {
			at.File = u.files[file].Name
		}
	}
	if len(frames) == 0 {
		return []finding.Frame{at}
	}
	return frames
}

// unitAt returns the unit that has an address, or nil.
func (m *module) unitAt(address uint64) *unit {
	if m.debug == nil {
		return nil
	}
	entries := m.debug.Reader()
	head, err := entries.SeekPC(address)
	if err != nil {
		return nil
	}
	if m.units[head.Offset] == nil {
		lines, err := m.debug.LineReader(head)
		if err != nil || lines == nil {
			return nil
		}
		rows := readRows(lines)
		m.units[head.Offset] = &unit{files: lines.Files(), rows: rows, functions: m.readFunctions(entries)}
	}
	return m.units[head.Offset]
}

func readRows(lines *dwarf.LineReader) (rows []row) {
	this, next := dwarf.LineEntry{EndSequence: true}, dwarf.LineEntry{}
	for ; lines.Next(&next) == nil; this = next {
		if !this.EndSequence && this.Address < next.Address && this.File != nil {
			rows = append(rows, row{span{this.Address, next.Address}, this.File, this.Line})
		}
	}
	return rows
}

// readFunctions reads the rest of a unit.
func (m *module) readFunctions(entries *dwarf.Reader) (functions []function) {
	for {
		entry, err := entries.Next()
		if err != nil || entry == nil || entry.Tag == dwarf.TagCompileUnit {
			return functions
		}
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := m.debug.Ranges(entry) // A damaged entry holds nothing.
		for _, r := range ranges {
			// The linker moves the code that it discards to address 0.
			if r[0] > 1 {
				functions = append(functions, function{r, entry})
			}
		}
	}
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
			link, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
			if !ok {
				break
			}
		}
		entries := m.debug.Reader()
		entries.Seek(link)
		entry, _ = entries.Next()
		if entry == nil {
			break
		}
	}
	return name
}
