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
	typeOfLink  = regexp.MustCompile(`^::(\w+_t)$`)
)

// LevelZero reads the headers of Level Zero's core, system management and tools, which
// lie under level_zero in an include directory.
func LevelZero(include fs.FS) (*spec.API, error) {
	p := newParser()
	for _, part := range []string{"ze", "zes", "zet"} {
		declarations, tables := "level_zero/"+part+"_api.h", "level_zero/"+part+"_ddi.h"
		texts, err := readFiles(include, declarations, tables)
		if err != nil {
			return nil, err
		}
		if err := p.parse(declarations, texts[0]); err != nil {
			return nil, err
		}
		if err := p.tables(texts[1]); err != nil {
			return nil, fmt.Errorf("%s: %w", tables, err)
		}
	}
	for i, s := range p.api.Structs {
		p.api.Structs[i].SType = p.structureTypes[s.Name]
	}
	return &p.api, nil
}

// tables reads the dispatch tables, and adds the function in each slot to the API.
func (p *parser) tables(header string) error {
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
			table.Slots = append(table.Slots, function.Name)
			p.api.Functions = append(p.api.Functions, function)
		}
		p.api.Tables = append(p.api.Tables, table)
	}
	return nil
}
