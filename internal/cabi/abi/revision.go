package abi

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/support/suggest"
)

// Revision is a layout of UR: which form is in which slot of a loader's tables.
type Revision struct {
	// Name is that of the release of DPC++, or else the first of upstream's commits, to have
	// the layout. Date is when upstream had it.
	Name, Date string
	// Version is what the loader asks an adapter for. Nearly all revisions have the same.
	Version uint32
	// Tables are in the order in which they lie in the loader's struct.
	Tables []*Table
}

// Table is a list of entry points that a loader asks an adapter to fill in.
type Table struct {
	// Name is the T of the adapter's function urGetTProcAddrTable.
	Name string
	// Slots has zero for a slot that no header lists.
	Slots []Form
}

// Forms yields the form in each slot of each table, with the slot's place among all of them.
func (r *Revision) Forms() iter.Seq2[int, Form] {
	return func(yield func(int, Form) bool) {
		place := 0
		for _, table := range r.Tables {
			for _, form := range table.Slots {
				if form != 0 && !yield(place, form) {
					return
				}
				place++
			}
		}
	}
}

// Place returns where a table starts among all slots, and its size. That is zero if there is
// no such table.
func (r *Revision) Place(table string) (start, size int) {
	for _, t := range r.Tables {
		if t.Name == table {
			return start, len(t.Slots)
		}
		start += len(t.Slots)
	}
	return 0, 0
}

// Revisions is a set of revisions, in the order of their dates.
type Revisions []*Revision

// Variable is the environment variable by which a user names a loader's revision.
const Variable = "URMOCK_UR_REVISION"

// Known returns the revision with that name, or all revisions if the name is empty.
func Known(name string) (Revisions, error) {
	all := Revisions(revisions)
	if named := all.where(func(r *Revision) bool { return name == "" || r.Name == name }); len(named) > 0 {
		return named, nil
	}
	var names []string
	for _, r := range all {
		names = append(names, r.Name)
	}
	return nil, fmt.Errorf("%s: %w", Variable, suggest.Unknown("revision", name, names))
}

func (rs Revisions) where(keep func(*Revision) bool) Revisions {
	return slices.DeleteFunc(slices.Clone(rs), func(r *Revision) bool { return !keep(r) })
}

// Exporting returns the revisions that have just those of UR's functions that a loader exports.
// If there is none, the error names a difference from the nearest.
func (rs Revisions) Exporting(exports func(name string) bool) (Revisions, error) {
	// Forms that have one name count as the first of them.
	var first [len(signatures)]Form
	var exported [len(signatures)]bool
	byName := make(map[string]Form, len(signatures))
	for form := range Form(len(signatures)) {
		if name := form.String(); name != "" && byName[name] == 0 {
			byName[name], exported[form] = form, exports(name)
		}
		first[form] = byName[form.String()]
	}
	var matching Revisions
	var fewest []Form
	for _, r := range rs {
		var has [len(signatures)]bool
		for _, form := range r.Forms() {
			has[first[form]] = true
		}
		var differing []Form
		for form := range Form(len(has)) {
			if has[form] != exported[form] {
				differing = append(differing, form)
			}
		}
		if len(differing) == 0 {
			matching = append(matching, r)
		} else if fewest == nil || len(differing) < len(fewest) {
			fewest = differing
		}
	}
	switch {
	case matching != nil:
		return matching, nil
	case exported[fewest[0]]:
		return nil, fmt.Errorf("it has %v, unlike the nearest known revision", fewest[0])
	}
	return nil, fmt.Errorf("it lacks %v, unlike the nearest known revision", fewest[0])
}

// clue is a text that a loader's file has in some revisions, and lacks in others that look the
// same from outside. A build may leave out all texts of its kind, so its absence counts only if
// the file has the control, which is one of that kind that every revision has.
type clue struct {
	text, control string
	with, without []string
}

// Holding returns the revisions that agree with the texts in a loader's file.
func (rs Revisions) Holding(file []byte) Revisions {
	agreeing := rs
	for _, c := range clues {
		var ruledOut []string
		switch {
		case !agreeing.hasAny(c.with) || !agreeing.hasAny(c.without):
		case bytes.Contains(file, []byte(c.text)):
			ruledOut = c.without
		case bytes.Contains(file, []byte(c.control)):
			ruledOut = c.with
		}
		agreeing = agreeing.where(func(r *Revision) bool { return !slices.Contains(ruledOut, r.Name) })
	}
	return agreeing
}

func (rs Revisions) hasAny(names []string) bool {
	return slices.ContainsFunc(rs, func(r *Revision) bool { return slices.Contains(names, r.Name) })
}

// Undecided returns the error for a call to a function that the revisions differ in.
func (rs Revisions) Undecided(function Form) error {
	var choices []string
	for _, r := range rs {
		choices = append(choices, fmt.Sprintf("%s (since %s)", r.Name, r.Date))
	}
	return fmt.Errorf("nothing in it tells apart some revisions that differ in %v. Set %s to its own: %s",
		function, Variable, strings.Join(choices, " or "))
}
