package header

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// OpenCL's headers have no marks, and much that is not the API's. So this reader picks
// out the dispatch table, the prototypes of its slots, and the types that those use.

var (
	clHandle    = regexp.MustCompile(`typedef struct _\w+\s*\*\s*(\w+);`)
	clAlias     = regexp.MustCompile(`(?m)^\s*typedef (\w+)\s+(cl_\w+);`)
	clDispatch  = regexp.MustCompile(`typedef struct _cl_icd_dispatch \{([^}]*)}`)
	clSlot      = regexp.MustCompile(`(\w+);`)
	clCallback  = regexp.MustCompile(`void\s*\(\s*CL_CALLBACK\s*\*([^)]*)\)\s*\([^)]*\)`)
	clPrototype = regexp.MustCompile(`typedef\s+(\w+\s*\*?)\s*\(\s*CL_API_CALL\s*\*\s*cl_api_(\w+)\)\s*\(([^)]*)\)`)
	// Some parameters have their names in comments.
	uncomment = strings.NewReplacer("/*", " ", "*/", " ")
)

// OpenCL reads the headers of OpenCL, which lie under CL in an include directory.
func OpenCL(include fs.FS) (*spec.API, error) {
	texts, err := readFiles(include, "CL/cl.h", "CL/cl_icd.h")
	if err != nil {
		return nil, err
	}
	// cl_platform.h spells these in another way for each compiler.
	api := &spec.API{Aliases: []spec.Var{
		{Name: "cl_int", Type: "int32_t"}, {Name: "cl_uint", Type: "uint32_t"}, {Name: "cl_ulong", Type: "uint64_t"},
	}}
	for _, m := range clHandle.FindAllStringSubmatch(texts[0], -1) {
		api.Handles = append(api.Handles, m[1])
	}
	for _, m := range clAlias.FindAllStringSubmatch(texts[0], -1) {
		api.Aliases = append(api.Aliases, spec.Var{Name: m[2], Type: m[1]})
	}
	dispatch := clDispatch.FindStringSubmatch(texts[1])
	if dispatch == nil {
		return nil, errors.New("CL/cl_icd.h: cl_icd_dispatch is not declared")
	}
	prototypes := clPrototype.FindAllStringSubmatch(clCallback.ReplaceAllString(texts[1], "void *$1"), -1)
	table := spec.Table{Name: "cl_icd_dispatch"}
	for _, slot := range clSlot.FindAllStringSubmatch(blockComment.ReplaceAllString(dispatch[1], ""), -1) {
		i := slices.IndexFunc(prototypes, func(m []string) bool { return m[2] == slot[1] })
		if i < 0 {
			return nil, fmt.Errorf("CL/cl_icd.h: %s has no prototype", slot[1])
		}
		function, err := clFunction(slot[1], prototypes[i][1], prototypes[i][3])
		if err != nil {
			return nil, fmt.Errorf("CL/cl_icd.h: %s: %w", slot[1], err)
		}
		table.Slots = append(table.Slots, function.Name)
		api.Functions = append(api.Functions, function)
	}
	api.Tables = []spec.Table{table}
	return api, nil
}

func clFunction(name, result, params string) (spec.Function, error) {
	f := spec.Function{Name: name}
	result = strings.TrimSpace(result)
	if result != "cl_int" {
		f.Returns = result
	}
	if params == "void" {
		return f, nil
	}
	for param := range strings.SplitSeq(uncomment.Replace(params), ",") {
		// A parameter that is an array is a pointer.
		declaration, _, isArray := strings.Cut(strings.Join(strings.Fields(param), " "), "[")
		v, err := parseVar(item{code: strings.TrimSpace(declaration) + ","}, nil)
		if err != nil {
			return f, err
		}
		if isArray {
			v.Type = strings.Replace(v.Type+" *", "* *", "**", 1)
		}
		f.Params = append(f.Params, v)
	}
	return f, nil
}
