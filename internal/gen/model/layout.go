package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// Layout is what a run of revisions have in common: which form is in which slot of a loader's
// tables. It has the name and the date of the first.
type Layout struct {
	Name, Date string
	// Version is what the loader asks an adapter for.
	Version   uint32
	Tables    []*Table
	revisions []*spec.Revision
}

// Table is one of the tables of entry points that a loader asks an adapter for.
type Table struct {
	Name string
	// Variable is its name in the generated code.
	Variable string
	// Slots has nil for a slot that no header lists.
	Slots []*Form
}

func (b *Binding) addRevision(r *spec.Revision) error {
	if err := b.api.checkConstants(r); err != nil {
		return err
	}
	layout := &Layout{Name: r.Name, Date: r.Date}
	for _, v := range r.Enum("ur_api_version_t").Values {
		layout.Version = max(layout.Version, v.Value)
	}
	for _, t := range r.Tables {
		table, err := b.tableOf(r, t)
		if err != nil {
			return err
		}
		layout.Tables = append(layout.Tables, table)
	}
	if n := len(b.Layouts); n > 0 && b.Layouts[n-1].Version == layout.Version && slices.Equal(b.Layouts[n-1].Tables, layout.Tables) {
		layout = b.Layouts[n-1]
	} else {
		b.Layouts = append(b.Layouts, layout)
	}
	layout.revisions = append(layout.revisions, r)
	return nil
}

// tableOf returns the table that a revision shares with all that have the same forms in it.
func (b *Binding) tableOf(r *spec.Revision, t spec.Table) (*Table, error) {
	table := &Table{Name: t.Name, Variable: "table" + t.Name + "Of" + strings.ReplaceAll(r.Name, ".", "_"), Slots: make([]*Form, len(t.Slots))}
	for i, name := range t.Slots {
		if name == "" {
			continue
		}
		var err error
		table.Slots[i], err = b.formOf(r, *r.Function(name))
		if err != nil {
			return nil, err
		}
	}
	for _, known := range b.Tables {
		if known.Name == table.Name && slices.Equal(known.Slots, table.Slots) {
			return known, nil
		}
	}
	b.Tables = append(b.Tables, table)
	return table, nil
}

// TableNames returns the name of each table that any revision has.
func (b *Binding) TableNames() (names []string) {
	for _, t := range b.Tables {
		names = append(names, t.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// MostSlots returns the size of the largest layout.
func (b *Binding) MostSlots() (most int) {
	for _, l := range b.Layouts {
		slots := 0
		for _, t := range l.Tables {
			slots += len(t.Slots)
		}
		most = max(most, slots)
	}
	return most
}

// MostWords returns the size of the largest frame.
func (b *Binding) MostWords() (most int) {
	for _, f := range b.Forms {
		most = max(most, f.Words())
	}
	return most
}

// outline returns what an adapter can see of the layout while a loader asks for its tables.
func (l *Layout) outline() string {
	outline := []string{fmt.Sprint(l.Version)}
	for _, t := range l.Tables {
		outline = append(outline, fmt.Sprint(t.Name, len(t.Slots)))
	}
	return strings.Join(outline, " ")
}

// Clue is a text that the file of a loader has in some layouts and lacks in others of the same
// outline. Its absence counts only if the file has the Control, a like text that all revisions have.
type Clue struct {
	Text, Control string
	With, Without []*Layout
}

// texts are the kinds of text that a loader's file may hold, unless its build has left them out.
var texts = []struct {
	control string
	in      func(*spec.API) []string
}{
	{"urBindlessImagesMipmapGetLevelExp\x00", functionNames},
	{"26ur_exp_image_copy_region_t", mangledTypes},
	{".pUpdateKernelLaunch = ", printedParams},
	{"UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP\x00", printedQueries},
}

func functionNames(c *spec.API) (texts []string) {
	for _, f := range c.Functions {
		texts = append(texts, f.Name+"\x00")
	}
	return texts
}

// mangledTypes returns how the symbols of the loader's C++ functions spell their parameters' types.
func mangledTypes(c *spec.API) (texts []string) {
	for _, f := range c.Functions {
		for _, p := range f.Params {
			if base, _ := spec.SplitType(p.Type); c.Struct(base) != nil || c.Enum(base) != nil {
				texts = append(texts, fmt.Sprint(len(base), base))
			}
		}
	}
	return texts
}

// printedParams returns the texts with which the loader prints a call.
func printedParams(c *spec.API) (texts []string) {
	for _, f := range c.Functions {
		for _, p := range f.Params {
			texts = append(texts, "."+p.Name+" = ")
		}
	}
	for _, s := range c.Structs {
		for _, field := range s.Fields {
			texts = append(texts, "."+field.Name+" = ")
		}
	}
	return texts
}

func printedQueries(c *spec.API) (texts []string) {
	for _, v := range c.Enum("ur_device_info_t").Values {
		texts = append(texts, v.Name+"\x00")
	}
	return texts
}

// Clues returns one clue of each kind for each way to divide the layouts of an outline.
func (b *Binding) Clues() (clues []Clue) {
	alike := map[string][]*Layout{}
	for _, l := range b.Layouts {
		alike[l.outline()] = append(alike[l.outline()], l)
	}
	for _, l := range b.Layouts {
		if group := alike[l.outline()]; len(group) > 1 && group[0] == l {
			for _, kind := range texts {
				clues = append(clues, cluesAmong(group, kind.control, kind.in)...)
			}
		}
	}
	return clues
}

func cluesAmong(group []*Layout, control string, textsIn func(*spec.API) []string) (clues []Clue) {
	holders := map[string]map[*spec.Revision]bool{}
	for _, l := range group {
		for _, r := range l.revisions {
			for _, text := range textsIn(r.API) {
				if holders[text] == nil {
					holders[text] = map[*spec.Revision]bool{}
				}
				holders[text][r] = true
			}
		}
	}
	for _, text := range slices.Sorted(maps.Keys(holders)) {
		clue := Clue{Text: text, Control: control}
		for _, l := range group {
			switch {
			case !slices.ContainsFunc(l.revisions, func(r *spec.Revision) bool { return !holders[text][r] }):
				clue.With = append(clue.With, l)
			case !slices.ContainsFunc(l.revisions, func(r *spec.Revision) bool { return holders[text][r] }):
				clue.Without = append(clue.Without, l)
			}
		}
		isNew := !slices.ContainsFunc(clues, func(c Clue) bool { return slices.Equal(c.With, clue.With) && slices.Equal(c.Without, clue.Without) })
		if isNew && len(clue.With) > 0 && len(clue.Without) > 0 {
			clues = append(clues, clue)
		}
	}
	return clues
}
