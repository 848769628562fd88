package spec

import (
	"fmt"
	"reflect"
	"slices"
)

// Revision is UR as it was in one release of DPC++, or at one of upstream's commits.
type Revision struct {
	*API
	// Name is the release's number or the commit's hash.
	Name string
	// Date is that of the commit, or of the nearest one to the release, as in 2025-08-05.
	Date string
}

// heading starts a revision in ur.jsonl. The lines below it are the declarations that are new
// or changed, and of an enum only such values. The first revision has no parent, and is whole.
type heading struct {
	Name   string `json:"name"`
	Date   string `json:"date"`
	Parent string `json:"parent,omitempty"`
	// Drops names the parent's declarations and enumerators that the revision lacks.
	Drops []string `json:"drops,omitempty"`
	// Tables names all tables in order, unless they are the parent's.
	Tables []string `json:"tables,omitempty"`
}

// Revisions returns the described revisions of UR, in the order in which they were added.
func Revisions() ([]*Revision, error) {
	description, err := descriptions.ReadFile("ur.jsonl")
	if err != nil {
		return nil, err
	}
	return ParseRevisions(description)
}

// ParseRevisions is [Revisions] for the contents of a file like ur.jsonl.
func ParseRevisions(description []byte) ([]*Revision, error) {
	all, err := decode(description)
	if err != nil {
		return nil, fmt.Errorf("ur.jsonl: %w", err)
	}
	var revisions []*Revision
	for len(all) > 0 {
		head, parent := all[0].Revision, &API{}
		if head == nil {
			return nil, fmt.Errorf("ur.jsonl: %s is in no revision", all[0].name())
		}
		if head.Parent != "" {
			i := slices.IndexFunc(revisions, func(r *Revision) bool { return r.Name == head.Parent })
			if i < 0 {
				return nil, fmt.Errorf("ur.jsonl: the parent of %s does not come before it", head.Name)
			}
			parent = revisions[i].API
		}
		end := 1
		for end < len(all) && all[end].Revision == nil {
			end++
		}
		revisions = append(revisions, &Revision{parent.changed(head, all[1:end]), head.Name, head.Date})
		all = all[end:]
	}
	return revisions, nil
}

// changed returns a copy of the description with a revision's changes made.
func (api *API) changed(head *heading, changes []line) *API {
	all := slices.DeleteFunc(api.lines(), func(l line) bool { return slices.Contains(head.Drops, l.name()) })
	for i, l := range all {
		if l.Enum != nil {
			kept := slices.DeleteFunc(slices.Clone(l.Enum.Values), func(v Value) bool { return slices.Contains(head.Drops, v.Name) })
			all[i].Enum = &Enum{l.Enum.Name, l.Enum.Flags, kept}
		}
	}
	places := placesOf(all)
	for _, l := range changes {
		i, exists := places[l.name()]
		switch {
		case !exists:
			all = append(all, l)
		case l.Enum != nil:
			all[i].Enum.Values = append(all[i].Enum.Values, l.Enum.Values...)
		default:
			all[i] = l
		}
	}
	revised := &API{}
	for _, l := range all {
		revised.add(l)
	}
	slices.SortStableFunc(revised.Tables, func(a, b Table) int {
		return slices.Index(head.Tables, a.Name) - slices.Index(head.Tables, b.Name)
	})
	return revised
}

// Encode returns the lines that add the revision to ur.jsonl: how it differs from the most
// alike of those that are there.
func (r *Revision) Encode(known []*Revision) ([]byte, error) {
	shortest, err := encode(r.changesFrom(&Revision{API: &API{}}))
	for _, parent := range known {
		if parent.Name == r.Name {
			return nil, fmt.Errorf("%s is described already", r.Name)
		}
		if text, err := encode(r.changesFrom(parent)); err == nil && len(text) <= len(shortest) {
			shortest = text
		}
	}
	return shortest, err
}

func (r *Revision) changesFrom(parent *Revision) []line {
	head := &heading{Name: r.Name, Date: r.Date, Parent: parent.Name}
	if !slices.Equal(r.tableNames(), parent.tableNames()) {
		head.Tables = r.tableNames()
	}
	changes := []line{{Revision: head}}
	before, after := parent.lines(), r.lines()
	placesBefore, placesAfter := placesOf(before), placesOf(after)
	for _, l := range before {
		if _, isKept := placesAfter[l.name()]; !isKept {
			head.Drops = append(head.Drops, l.name())
		}
	}
	for _, l := range after {
		i, existed := placesBefore[l.name()]
		switch {
		case existed && l.Enum != nil:
			for _, dropped := range without(before[i].Enum.Values, l.Enum.Values) {
				head.Drops = append(head.Drops, dropped.Name)
			}
			if added := without(l.Enum.Values, before[i].Enum.Values); len(added) > 0 {
				changes = append(changes, line{Enum: &Enum{l.Enum.Name, l.Enum.Flags, added}})
			}
		case !existed || !reflect.DeepEqual(l, before[i]):
			changes = append(changes, l)
		}
	}
	return changes
}

func without(values, others []Value) []Value {
	return slices.DeleteFunc(slices.Clone(values), func(v Value) bool { return slices.Contains(others, v) })
}

func (api *API) tableNames() (names []string) {
	for _, t := range api.Tables {
		names = append(names, t.Name)
	}
	return names
}

// placesOf returns the index of each line, by the name of what it declares.
func placesOf(all []line) map[string]int {
	places := make(map[string]int, len(all))
	for i, l := range all {
		places[l.name()] = i
	}
	return places
}

func (l line) name() string {
	switch {
	case l.Handle != nil:
		return *l.Handle
	case l.Alias != nil:
		return l.Alias.Name
	case l.String != nil:
		return l.String.Name
	case l.Enum != nil:
		return l.Enum.Name
	case l.Struct != nil:
		return l.Struct.Name
	case l.Callback != nil:
		return l.Callback.Name
	case l.Function != nil:
		return l.Function.Name
	case l.Table != nil:
		return l.Table.Name
	}
	return ""
}

// Function returns the entry point with that name, or nil.
func (api *API) Function(name string) *Function {
	if i := slices.IndexFunc(api.Functions, func(f Function) bool { return f.Name == name }); i >= 0 {
		return &api.Functions[i]
	}
	return nil
}

// Enum returns the enum with that name, or nil.
func (api *API) Enum(name string) *Enum {
	if i := slices.IndexFunc(api.Enums, func(e Enum) bool { return e.Name == name }); i >= 0 {
		return &api.Enums[i]
	}
	return nil
}

// Absorb adds the declarations and enumerators of other whose names the description lacks.
func (api *API) Absorb(other *API) {
	known := placesOf(api.lines())
	for _, l := range other.lines() {
		_, isKnown := known[l.name()]
		switch {
		case l.Table != nil:
		case !isKnown:
			api.add(l)
		case l.Enum != nil:
			e := api.Enum(l.Enum.Name)
			for _, v := range l.Enum.Values {
				if !slices.ContainsFunc(e.Values, func(have Value) bool { return have.Name == v.Name }) {
					e.Values = append(slices.Clip(e.Values), v)
				}
			}
		}
	}
}
