package header

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

var entryPoint = regexp.MustCompile(`(?m)^_UR_API\((\w+)\)`)

// UR reads ur_api.h in an include directory, and ur_api_funcs.def, which lists the
// entry points in table order.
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
		if !declared || function.ID == 0 {
			return nil, fmt.Errorf("ur_api_funcs.def: %s has no declaration or no enumerator in ur_api.h", name)
		}
		p.api.Functions = append(p.api.Functions, function)
	}
	return &p.api, nil
}
