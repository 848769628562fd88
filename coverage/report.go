package coverage

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// listed is how many kernels, or runs of lines, a summary names in one list.
const listed = 10

// String returns a share as "3 of 4 (75.0%)". It rounds down, so only a whole share is 100%.
func (s Share) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", s.Covered, s.All, float64(1000*s.Covered/max(s.All, 1))/10)
}

// Summary says in a few lines how much is covered, which lines never ran, and which kernels were
// never launched or have no source lines.
func (p *Profile) Summary() string {
	var text strings.Builder
	if len(p.Files) == 0 {
		text.WriteString("kernel coverage: no kernel with source lines was built\n")
	} else {
		fmt.Fprintf(&text, "kernel coverage: %s\n", describe(p.Covered()))
	}
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		fmt.Fprintf(&text, "  %s: %s", printable(path), describe(p.Files[path].Covered()))
		if missed := p.Files[path].missed(); len(missed) > 0 {
			text.WriteString("; not run: " + list(missed))
		}
		text.WriteString("\n")
	}
	if names := p.kernelsWhere(func(k *Kernel) bool { return k.Launches == 0 }); len(names) > 0 {
		fmt.Fprintf(&text, "  never launched: %s\n", list(names))
	}
	if names := p.kernelsWhere(func(k *Kernel) bool { return k.NoDebugInfo }); len(names) > 0 {
		fmt.Fprintf(&text, "  no line information, so compile with -O0 -g: %s\n", list(names))
	}
	return text.String()
}

func describe(lines, branches Share) string {
	if branches.All == 0 {
		return fmt.Sprintf("lines %v", lines)
	}
	return fmt.Sprintf("lines %v, branches %v", lines, branches)
}

// missed returns the runs of lines that never ran, such as "12-15".
func (f *File) missed() (runs []string) {
	numbers := slices.Sorted(maps.Keys(f.Lines))
	for i := 0; i < len(numbers); i++ {
		first := numbers[i]
		if f.Lines[first].Hits > 0 {
			continue
		}
		for i+1 < len(numbers) && f.Lines[numbers[i+1]].Hits == 0 {
			i++
		}
		if numbers[i] == first {
			runs = append(runs, strconv.Itoa(first))
		} else {
			runs = append(runs, fmt.Sprintf("%d-%d", first, numbers[i]))
		}
	}
	return runs
}

func (p *Profile) kernelsWhere(matches func(*Kernel) bool) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Kernels)) {
		if matches(p.Kernels[name]) {
			names = append(names, printable(name))
		}
	}
	return names
}

func list(items []string) string {
	if len(items) > listed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:listed], ", "), len(items)-listed)
	}
	return strings.Join(items, ", ")
}

// printable quotes a name that has control characters, which would act on a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// WriteCounts writes a table for each kernel that was launched, with its total and then a row
// for each line. Columns whose total is zero are left out.
func (p *Profile) WriteCounts(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p.Kernels)) {
		if k := p.Kernels[name]; k.Launches > 0 {
			fmt.Fprintf(&text, "kernel %s: launches %d, work-items %d\n", printable(name), k.Launches, k.WorkItems)
			k.writeTable(&text)
		}
	}
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

func (k *Kernel) writeTable(text *strings.Builder) {
	row := func(label string, cell func(column int) string) {
		for column, total := range k.Total.fields() {
			if *total > 0 {
				text.WriteString(cell(column) + "\t")
			}
		}
		text.WriteString("  " + label + "\n")
	}
	of := func(c Counts) func(int) string {
		return func(column int) string { return strconv.FormatUint(*c.fields()[column], 10) }
	}
	row("line", func(column int) string { return fieldNames[column] })
	row("all", of(k.Total))
	inOrder := func(a, b Position) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }
	for _, at := range slices.SortedFunc(maps.Keys(k.Lines), inOrder) {
		row(fmt.Sprintf("%s:%d", printable(at.File), at.Line), of(k.Lines[at]))
	}
}
