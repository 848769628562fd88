package header

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/urmock/urmock/internal/gen/spec"
)

var (
	tableDecl   = regexp.MustCompile(`typedef struct _(\w+_dditable_t)\s*\{([^}]*)}`)
	slotDecl    = regexp.MustCompile(`(?m)^\s*(\w+?)(?:_pfn(\w+)_t)?\W+\w+;`)
	tableGetter = regexp.MustCompile(`(\w+ProcAddrTable)\([^)]*?(\w+_dditable_t)`)
	slotFilling = regexp.MustCompile(`version >= ZE_API_VERSION_(\d+)_(\d+)\) \{[^;]*= loader\w*::(\w+);`)
	typeOfLink  = regexp.MustCompile(`^::(\w+_t)$`)
)

// LevelZero reads the headers of Level Zero's core, system management and tools, from a
// checkout of its loader. The headers do not say which version added a slot to a table, so
// that comes from the code that fills the tables.
func LevelZero(checkout fs.FS) (*spec.API, error) {
	p := newParser()
	for _, part := range []string{"ze", "zes", "zet"} {
		declarations, tables := "include/"+part+"_api.h", "include/"+part+"_ddi.h"
		texts, err := readFiles(checkout, declarations, tables, "source/loader/"+part+"_ldrddi.cpp")
		if err != nil {
			return nil, err
		}
		if err := p.parse(declarations, texts[0]); err != nil {
			return nil, err
		}
		if err := p.tables(texts[1], texts[2]); err != nil {
			return nil, fmt.Errorf("%s: %w", tables, err)
		}
	}
	for name, stype := range p.structureTypes {
		// An enumerator may name its struct by an alias.
		if s := p.api.Struct(p.api.Resolve(name)); s != nil {
			s.SType = stype
		}
	}
	return &p.api, nil
}

// tables reads the dispatch tables, and adds the function in each slot to the API.
func (p *parser) tables(header, filling string) error {
	since := map[string]uint32{}
	for _, m := range slotFilling.FindAllStringSubmatch(filling, -1) {
		version, err := enumeratorValue("", m[1], m[2], "")
		if err != nil {
			return fmt.Errorf("%s: %w", m[3], err)
		}
		since[m[3]] = version
	}
	declared := tableDecl.FindAllStringSubmatch(header, -1)
	for _, getter := range tableGetter.FindAllStringSubmatch(header, -1) {
		i := slices.IndexFunc(declared, func(m []string) bool { return m[1] == getter[2] })
		if i < 0 {
			return fmt.Errorf("%s is not declared", getter[2])
		}
		table := spec.Table{Name: getter[1]}
		for _, slot := range slotDecl.FindAllStringSubmatch(declared[i][2], -1) {
			function, ok := p.functions[slot[1]+slot[2]]
			if !ok {
				return fmt.Errorf("%s has a slot for %s, which is not declared", getter[2], slot[1]+slot[2])
			}
			function.Since, ok = since[function.Name]
			if !ok {
				return fmt.Errorf("the loader does not say which version has %s", function.Name)
			}
			table.Slots = append(table.Slots, function.Name)
			p.api.Functions = append(p.api.Functions, function)
		}
		p.api.Tables = append(p.api.Tables, table)
	}
	return nil
}
