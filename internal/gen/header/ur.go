package header

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

var (
	entryPoint = regexp.MustCompile(`(?m)^_UR_API\((\w+)\)`)
	// class matches the part of an entry point's name that names its table.
	class = regexp.MustCompile(`^ur(BindlessImages|CommandBuffer|MemoryExport|PhysicalMem|TensorMap|UsmP2P|VirtualMem|IPC|USM|[A-Z][a-z]+)`)
)

// UR reads ur_api.h in an include directory, and ur_api_funcs.def, which lists the
// entry points in table order. DPC++ ships no header with the tables themselves.
func UR(include fs.FS) (*spec.API, error) {
	texts, err := readFiles(include, "ur_api.h", "ur_api_funcs.def")
	if err != nil {
		return nil, err
	}
	p := newParser()
	if err := p.parse("ur_api.h", texts[0]); err != nil {
		return nil, err
	}
	for _, match := range entryPoint.FindAllStringSubmatch(texts[1], -1) {
		name := match[1]
		if strings.HasPrefix(name, "urLoader") {
			continue
		}
		function, declared := p.functions[name]
		function.ID = p.ids[name]
		if !declared || function.ID == 0 || !class.MatchString(name) {
			return nil, fmt.Errorf("ur_api_funcs.def: %s has no declaration or no enumerator in ur_api.h", name)
		}
		p.api.Functions = append(p.api.Functions, function)
	}
	p.api.Tables = tablesOf(p.api.Functions)
	return &p.api, nil
}

func tablesOf(functions []spec.Function) (tables []spec.Table) {
	for _, f := range functions {
		name := class.FindStringSubmatch(f.Name)[1]
		if strings.HasSuffix(f.Name, "Exp") {
			name += "Exp"
		}
		// The adapter's own table was called Global until it was moved to the front.
		if name == "Adapter" && len(tables) > 0 && tables[0].Name != name {
			name = "Global"
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, spec.Table{Name: name})
		}
		last := &tables[len(tables)-1]
		last.Slots = append(last.Slots, f.Name)
	}
	return tables
}
