//go:build native

package zeabi

import (
	"cmp"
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
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/spec"
)

// The fronts are built without their APIs' headers. These tests have a C compiler hold
// what they assume to the installed ones, as far as those go: they may be older than the description.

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

// declares reports whether the headers have a name.
func (c *claims) declares(name string) bool {
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(c.headers)
}

// version returns that of the headers.
func (c *claims) version(t *testing.T) uint32 {
	t.Helper()
	found := regexp.MustCompile(`ZE_API_VERSION_CURRENT = \(\( 1 << 16 \)\|\( (\d+) `).FindStringSubmatch(c.headers)
	require.NotNil(t, found)
	minor, err := strconv.ParseUint(found[1], 10, 16)
	require.NoError(t, err)
	return 1<<16 | uint32(minor)
}

// plain drops what the spellings of a name in Go and C differ in.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func TestEachTableHasItsSlotsInOrder(t *testing.T) {
	t.Parallel()
	c := newClaims(t)
	description, err := spec.Read("ze")
	require.NoError(t, err)
	getters := map[string]string{}
	for _, found := range regexp.MustCompile(`(\w+ProcAddrTable)\(\s*ze_api_version_t version,\s*(\w+)`).FindAllStringSubmatch(c.headers, -1) {
		getters[found[1]] = found[2]
	}
	version, later := c.version(t), map[string]bool{}
	for _, f := range description.Functions {
		later[f.Name] = f.Since > version
	}
	for _, table := range description.Tables {
		name, installed := getters[table.Name]
		if !installed {
			continue
		}
		delete(getters, table.Name)
		table.Slots = slices.DeleteFunc(table.Slots, func(function string) bool { return later[function] })
		c.add("sizeof(%s) >= %d * sizeof(void *)", name, len(table.Slots))
		// A table's slots are named for their functions, without what all of those start with.
		prefix := strings.NewReplacer("Get", "", "Global", "", "Exp", "", "ProcAddrTable", "").Replace(table.Name)
		for i, function := range table.Slots {
			c.add("offsetof(%s, pfn%s) == %d * sizeof(void *)", name, strings.TrimPrefix(strings.TrimPrefix(function, prefix), "Exp"), i)
		}
	}
	assert.Empty(t, getters)
	for _, e := range entries {
		if words := reflect.TypeOf(e.frameAt(nil)).Elem().NumField(); c.declares(e.name) {
			assert.False(t, later[e.name], "a loader that has %s would not be given it", e.name)
			c.add("sizeof %s(0%s)", e.name, strings.Repeat(", 0", words-1))
		}
	}
}

func TestEachStructHasCsLayout(t *testing.T) {
	t.Parallel()
	c := newClaims(t)
	for name, layout := range layouts {
		if !c.declares(name) {
			continue
		}
		c.add("sizeof(%[1]s) == %d && _Alignof(%[1]s) == %[3]d", name, layout.Size(), layout.Align())
		for field := range layout.Fields() {
			member := strings.TrimSuffix(field.Name, "_")
			c.add("offsetof(%s, %s) == %d && sizeof ((%[1]s *)0)->%[2]s == %[4]d", name, member, field.Offset, field.Type.Size())
		}
	}
}

// numbers returns a front's exported constants, and the attributes of its keys.
func numbers(t *testing.T, front string) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../../../fronts/" + front + "/*.go")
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
	unlisted := []string{"Forever", "APIVersion"}
	description, err := spec.Read("ze")
	require.NoError(t, err)
	noise := strings.NewReplacer("RESULT_", "", "STATUS_", "", "ERROR", "ERR", "_INFO_", "_")
	for front, prefix := range map[string]string{"ze": "ZES?_", "hsa": "HSA_(?:AMD_)?"} {
		enumerators := map[string]string{}
		for _, found := range regexp.MustCompile(`\b`+prefix+`(\w+)`).FindAllStringSubmatch(c.headers, -1) {
			enumerators[plain(noise.Replace(found[1]))] = found[0]
		}
		// What came after the installed headers is held to the description's value.
		for _, enum := range description.Enums {
			for _, v := range enum.Values {
				name := plain(noise.Replace(regexp.MustCompile(`^`+prefix).ReplaceAllString(v.Name, "")))
				enumerators[name] = cmp.Or(enumerators[name], fmt.Sprint(v.Value))
			}
		}
		for name, value := range numbers(t, front) {
			if !slices.Contains(unlisted, name) && assert.NotEmpty(t, enumerators[plain(name)], name) {
				c.add("%s == %s", enumerators[plain(name)], value)
			}
		}
	}
}
