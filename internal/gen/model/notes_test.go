package model

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNotesAreShortAndNameWhatExists(t *testing.T) {
	paths, err := filepath.Glob("../../../ur/*.go")
	require.NoError(t, err)
	inUR := map[string]bool{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if name, ok := node.(*ast.Ident); ok {
				inUR[name.Name] = true
			}
		}
	}
	link := regexp.MustCompile(`\[(\w+)\]`)
	for name, note := range notes {
		assert.True(t, inUR["Function"+strings.TrimPrefix(name, "ur")], "%s is no entry point", name)
		assert.LessOrEqual(t, strings.Count(note, ". ")+1, 3, "sentences in the note of %s", name)
		for _, match := range link.FindAllStringSubmatch(note, -1) {
			assert.True(t, inUR[match[1]], "the note of %s links to %s", name, match[0])
		}
	}
}
