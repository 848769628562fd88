package shape_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var rewrite = flag.Bool("rewrite-api", false, "write the listings in the folder api, instead of comparing them")

func TestThePublicAPIIsAsListed(t *testing.T) {
	t.Parallel()
	var public []string
	for _, p := range list(t, "./...") {
		if p.isPublic() {
			public = append(public, p.ImportPath)
		}
	}
	exports := map[string]string{}
	for _, p := range list(t, append([]string{"-export", "-deps"}, public...)...) {
		exports[p.ImportPath] = p.Export
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })

	var files []string
	for _, importPath := range public {
		p, err := loader.Import(importPath)
		require.NoError(t, err)
		folder, _ := folderOf(importPath)
		file, got := filepath.Join(root, "api", strings.ReplaceAll(folder, "/", ".")+".txt"), listing(p)
		files = append(files, file)
		if *rewrite {
			require.NoError(t, os.WriteFile(file, got, 0o666))
		}
		want, err := os.ReadFile(file)
		assert.NoError(t, err)
		if changes := diff.Diff(file, want, folder, got); changes != nil {
			t.Errorf("the API of %s has changed; if that is meant, run \"make api\"\n%s", folder, changes)
		}
	}
	stored, err := filepath.Glob(filepath.Join(root, "api", "*.txt"))
	require.NoError(t, err)
	assert.ElementsMatch(t, files, stored)
}

// listing has a line for each exported name of a package, fields and methods included.
func listing(p *types.Package) (text []byte) {
	qualify := func(other *types.Package) string {
		if other == p {
			return ""
		}
		return other.Name()
	}
	line := func(format string, args ...any) { text = fmt.Appendf(text, format+"\n", args...) }
	for _, name := range p.Scope().Names() {
		o := p.Scope().Lookup(name)
		if !o.Exported() {
			continue
		}
		named, defined := o.Type().(*types.Named)
		if typeName, isType := o.(*types.TypeName); !isType || !defined || typeName.IsAlias() {
			line("%s", types.ObjectString(o, qualify))
			continue
		}
		var receiver types.Type = types.NewPointer(named)
		switch underlying := named.Underlying().(type) {
		case *types.Struct:
			line("type %s struct", types.TypeString(named, qualify))
			for field := range underlying.Fields() {
				if field.Exported() {
					line("field %s.%s %s", name, field.Name(), types.TypeString(field.Type(), qualify))
				}
			}
		case *types.Interface:
			line("type %s interface", types.TypeString(named, qualify))
			receiver = named
		default:
			line("%s", types.ObjectString(o, qualify))
		}
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() && !comesFromListedField(named, method) {
				line("method %s.%s%s", name, method.Obj().Name(), strings.TrimPrefix(types.TypeString(method.Type(), qualify), "func"))
			}
		}
	}
	return text
}

// comesFromListedField reports whether a method is that of an exported embedded field, and
// so is listed with that field's type.
func comesFromListedField(owner *types.Named, method *types.Selection) bool {
	fields, isStruct := owner.Underlying().(*types.Struct)
	path := method.Index()
	return isStruct && len(path) > 1 && fields.Field(path[0]).Exported()
}
