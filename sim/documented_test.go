package sim_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
)

func TestTheAPIDocumentsWhatIsModelled(t *testing.T) {
	docs := map[string]string{}
	ast.Inspect(got(parser.ParseFile(token.NewFileSet(), "../ur/api_gen.go", nil, parser.ParseComments)), func(node ast.Node) bool {
		if method, ok := node.(*ast.Field); ok && method.Doc != nil {
			docs["ur"+method.Names[0].Name] = strings.Join(strings.Fields(method.Doc.Text()), " ")
		}
		return true
	})
	refused := unsupported(t, nil)
	for _, fn := range ur.Functions() {
		doc := docs[fn.String()]
		assert.Contains(t, doc, "The simulator ", fn)
		assert.Equal(t, slices.Contains(refused, fn), strings.Contains(doc, "The simulator does not model it"),
			"internal/gen/model/notes.go must have a note for %v if, and only if, it is modelled", fn)
	}
	for _, fn := range ur.AllFunctions()[len(ur.Functions()):] {
		name := strings.TrimPrefix(fn.String(), "ur")
		assert.True(t, isModelled(name), fn)
		assert.Regexp(t, "^"+name+` [a-z]+s .*\.$`, docs[fn.String()], "its doc in extensions.yaml must say what it does")
	}
}
