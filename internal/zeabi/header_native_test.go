//go:build native

package zeabi

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/ur"
)

// The fronts are built without their APIs' headers. These tests have a C compiler hold
// what they assume to the installed ones.

const includes = `#include <stddef.h>
#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>
#include <hsa/hsa_ext_amd.h>
`

// claims is C code that compiles only if each claim in it is true.
type claims struct {
	headers string
	code    []string
}

func newClaims(t *testing.T) *claims {
	t.Helper()
	c := &claims{headers: compiler(t, includes, "-E", "-P")}
	t.Cleanup(func() {
		require.NotEmpty(t, c.code)
		compiler(t, includes+strings.Join(c.code, "\n"), "-fsyntax-only")
	})
	return c
}

func compiler(t *testing.T, source string, flags ...string) string {
	t.Helper()
	cmd := exec.Command("cc", append(flags, "-Werror=implicit-function-declaration", "-x", "c", "-")...)
	cmd.Stdin = strings.NewReader(source)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func (c *claims) add(format string, args ...any) {
	c.code = append(c.code, fmt.Sprintf("_Static_assert(%s, %[1]q);", fmt.Sprintf(format, args...)))
}

// plain drops what the spellings of a name in Go and C differ in.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func TestEachTableHasItsSlotsInOrder(t *testing.T) {
	t.Parallel()
	c := newClaims(t)
	tables, err := os.ReadFile("../gen/fronts/tables.txt")
	require.NoError(t, err)
	listed := regexp.MustCompile(`(?m)^(ze\w?) (\w+) (.*)`).FindAllStringSubmatch(string(tables), -1)
	getters := map[string]string{}
	for _, found := range regexp.MustCompile(`(\w+ProcAddrTable)\(\s*ze_api_version_t version,\s*(\w+)`).FindAllStringSubmatch(c.headers, -1) {
		getters[found[1]] = found[2]
	}
	require.Len(t, listed, len(getters))
	for _, table := range listed {
		name, slots := getters[table[1]+"Get"+table[2]+"ProcAddrTable"], strings.Fields(table[3])
		c.add("sizeof(%s) == %d", name, wordSize*len(slots))
		for i, slot := range slots {
			c.add("offsetof(%s, pfn%s) == %d", name, slot, wordSize*i)
		}
	}
	for _, e := range entries {
		c.add("sizeof %s(0%s)", e.name, strings.Repeat(", 0", e.words-1))
	}
}

func structsIn(t reflect.Type, found map[reflect.Type]bool) {
	switch {
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice:
		structsIn(t.Elem(), found)
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[ur.Ptr]() && t != reflect.TypeFor[ze.ModuleDesc]():
		found[t] = true
		for field := range t.Fields() {
			structsIn(field.Type, found)
		}
	}
}

func TestEachStructHasCsLayout(t *testing.T) {
	t.Parallel()
	c := newClaims(t)
	all := map[reflect.Type]bool{reflect.TypeFor[moduleDesc](): true, reflect.TypeFor[moduleConstants](): true}
	for method := range reflect.TypeFor[ze.API]().Methods() {
		for _, used := range slices.Concat(slices.Collect(method.Type.Ins()), slices.Collect(method.Type.Outs())) {
			structsIn(used, all)
		}
	}
	declared := map[string][]string{}
	for _, found := range regexp.MustCompile(`typedef struct _((zes?)_(\w+)_t)\s*\{([^}]*)\}`).FindAllStringSubmatch(c.headers, -1) {
		name := plain(found[3])
		if found[2] == "zes" && strings.HasPrefix(name, "device") {
			name = "sysman" + name
		}
		declared[name] = found
	}
	declared["extension"] = declared["driverextensionproperties"]
	for s := range all {
		found := declared[plain(s.Name())]
		require.NotNil(t, found, s)
		size, _ := measure(s, "")
		c.add("sizeof(%s) == %d", found[1], size)
		for field, offset := range fields(s) {
			member := regexp.MustCompile(`(?i)\b(p?` + field.Name + `)[;\[]`).FindStringSubmatch(found[4])
			require.NotNil(t, member, "%v.%s", s, field.Name)
			size, _ := measure(field.Type, field.Tag)
			c.add("offsetof(%s, %s) == %d && sizeof ((%[1]s *)0)->%[2]s == %[4]d", found[1], member[1], offset, size)
		}
	}
}

// numbers returns a front's exported constants, and the attributes of its keys.
func numbers(t *testing.T, front string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../fronts/" + front + "/*.go")
	require.NoError(t, err)
	set, all := token.NewFileSet(), map[string]string{}
	var files []*ast.File
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		file, err := parser.ParseFile(set, path, text, 0)
		require.NoError(t, err)
		files = append(files, file)
		for _, key := range regexp.MustCompile(`(\w+) += Key\[.*\]\{(\w+),`).FindAllStringSubmatch(string(text), -1) {
			all[key[1]] = key[2]
		}
	}
	// No enumerator needs an import, so those may fail.
	checked, _ := (&types.Config{Error: func(error) {}}).Check(front, set, files, nil)
	for _, name := range checked.Scope().Names() {
		if constant, ok := checked.Scope().Lookup(name).(*types.Const); ok && constant.Exported() {
			all[name] = constant.Val().String()
		}
	}
	return all
}

func TestEachConstantHasCsValue(t *testing.T) {
	t.Parallel()
	c := newClaims(t)
	// The first two have no enumerator, and the others came after this version.
	unlisted := []string{"Forever", "APIVersion", "CommandQueueFlagInOrder", "CommandListFlagInOrder"}
	noise := strings.NewReplacer("RESULT_", "", "STATUS_", "", "ERROR", "ERR", "_INFO_", "_")
	for front, prefix := range map[string]string{"ze": "ZES?_", "hsa": "HSA_(?:AMD_)?"} {
		enumerators := map[string]string{}
		for _, found := range regexp.MustCompile(`\b`+prefix+`(\w+)`).FindAllStringSubmatch(c.headers, -1) {
			enumerators[plain(noise.Replace(found[1]))] = found[0]
		}
		for name, value := range numbers(t, front) {
			if !slices.Contains(unlisted, name) && assert.NotEmpty(t, enumerators[plain(name)], name) {
				c.add("%s == %s", enumerators[plain(name)], value)
			}
		}
	}
}
