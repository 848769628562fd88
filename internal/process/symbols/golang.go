package symbols

import (
	"debug/elf"
	"debug/gosym"
)

// readGoLines returns the table that a Go program has for its own tracebacks, or nil.
// "go test" strips its binaries of all else.
func readGoLines(file *elf.File) *gosym.Table {
	// The start of Go's code is in the table's header or, since Go 1.26, in the
	// description of the module.
	const inHeader, inModule = 24, 176
	lines, module := contents(file, ".gopclntab"), contents(file, ".go.module")
	var start uint64
	switch {
	case len(lines) < inHeader+8:
		return nil
	case len(module) >= inModule+8:
		start = file.ByteOrder.Uint64(module[inModule:])
	default:
		start = file.ByteOrder.Uint64(lines[inHeader:])
	}
	table, _ := gosym.NewTable(nil, gosym.NewLineTable(lines, start)) // It is nil with an error.
	return table
}

func contents(file *elf.File, name string) (data []byte) {
	if section := file.Section(name); section != nil {
		data, _ = section.Data() // What cannot be read is as good as missing.
	}
	return data
}
