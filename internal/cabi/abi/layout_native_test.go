//go:build native

package abi

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

const preamble = `
#include <cstddef>
#include <ur_api.h>
template <class... P> constexpr size_t words(ur_result_t (*)(P...)) { return (((sizeof(P) + 7) / 8) + ...); }
template <class... P> constexpr size_t rects(ur_result_t (*)(P...)) {
	size_t mask = 0, at = 0;
	((mask |= size_t(sizeof(P) > 8 ? 7 : 0) << at, at += (sizeof(P) + 7) / 8), ...);
	return mask;
}
`

// The compiler is given one assertion for each size, alignment and offset that Go uses.
func TestLayoutsAreThoseOfTheCCompiler(t *testing.T) {
	t.Parallel()
	root := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, root, "URMOCK_DPCPP must name the folder of DPC++")
	source := []string{preamble}
	claim := func(format string, args ...any) {
		source = append(source, fmt.Sprintf("static_assert("+format+");", args...))
	}
	for name, layout := range layouts {
		claim("sizeof(%[1]s) == %d && alignof(%[1]s) == %[3]d", name, layout.Size(), layout.Align())
		if layout.Kind() != reflect.Struct {
			continue
		}
		for field := range layout.Fields() {
			member := strings.TrimSuffix(field.Name, "_")
			switch {
			case strings.HasPrefix(name, "ur_rect_"):
				member = strings.ToLower(member)
			case layout == reflect.TypeFor[cabi.Link]():
				member = []string{"stype", "pNext"}[field.Index[0]]
			}
			claim("offsetof(%[1]s, %[2]s) == %[3]d && sizeof(%[1]s::%[2]s) == %[4]d", name, member, field.Offset, field.Type.Size())
		}
	}
	for _, f := range ur.Functions() {
		claim("words(%[1]v) * 8 == %[2]d && words(%[1]v) == %[3]d && rects(%[1]v) == %[4]d",
			f, reflect.TypeOf(frameAt(f, nil)).Elem().Size(), signatures[f].words, signatures[f].rects)
	}
	compiler := exec.Command("c++", "-std=c++17", "-fsyntax-only", "-I", filepath.Join(root, "include"), "-x", "c++", "-")
	compiler.Stdin = strings.NewReader(strings.Join(source, "\n"))
	output, err := compiler.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
