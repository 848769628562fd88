package examples_test

import (
	"errors"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Documentation shows only an example's body, unless its file has no other example and
// no test. A reader must find every name in what is shown.
func TestEveryExampleStandsAlone(t *testing.T) {
	t.Parallel()
	checked := 0
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, "_test.go") {
			return err
		}
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments)
		if err != nil {
			return err
		}
		for _, example := range doc.Examples(file) {
			checked++
			assert.Empty(t, undefinedIn(files, shownOf(file, example)), "Example%s in %s", example.Name, path)
		}
		return nil
	}))
	assert.NotZero(t, checked)
}

// shownOf returns the file's imports, and the part of it that the documentation shows.
func shownOf(file *ast.File, example *doc.Example) *ast.File {
	if _, isWhole := example.Code.(*ast.File); isWhole {
		return file
	}
	shown := *file
	shown.Decls = slices.DeleteFunc(slices.Clone(file.Decls), func(decl ast.Decl) bool {
		if function, ok := decl.(*ast.FuncDecl); ok {
			return function.Body != example.Code
		}
		return decl.(*ast.GenDecl).Tok != token.IMPORT
	})
	return &shown
}

// undefinedIn returns the type checker's complaints about names that a file does not
// declare. It loads no package, so the checker lets every qualified name pass.
func undefinedIn(files *token.FileSet, file *ast.File) (complaints []string) {
	config := types.Config{Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok && strings.HasPrefix(e.Msg, "undefined: ") {
			complaints = append(complaints, e.Msg)
		}
	}}
	_, _ = config.Check("example", files, []*ast.File{file}, nil) // Error has seen each failure.
	return complaints
}
