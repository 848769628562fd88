package shape_test

import (
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers maps each folder to its depth in the table of docs/architecture.md, from 0 at the top.
// The table is the only statement of the layers, so it cannot fall out of date.
type layers map[string]int

func readLayers(t *testing.T) layers {
	page, err := os.ReadFile(root + "/docs/architecture.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Layers\n")
	section, _, _ = strings.Cut(section, "\n## ")

	found, depth := layers{}, -1
	for _, row := range regexp.MustCompile("(?m)^\\|([^|]*)\\| (`[^|]*)\\|").FindAllStringSubmatch(section, -1) {
		// A row that names no layer continues the one above.
		if strings.TrimSpace(row[1]) != "" {
			depth++
		}
		for _, folder := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[2], -1) {
			assert.DirExists(t, path.Join(root, folder[1]))
			found[folder[1]] = depth
		}
	}
	return found
}

// depthOf returns the depth of a folder, or else of the nearest one around it.
func (l layers) depthOf(folder string) (depth int, known bool) {
	for ; folder != "." && !known; folder = path.Dir(folder) {
		depth, known = l[folder]
	}
	return depth, known
}

func TestImportsRunDownTheLayers(t *testing.T) {
	t.Parallel()
	layers := readLayers(t)
	for _, p := range list(t, "./...") {
		folder, _ := folderOf(p.ImportPath)
		depth, known := layers.depthOf(folder)
		assert.True(t, known, "docs/architecture.md gives %s no layer", folder)
		for _, importPath := range p.Imports {
			if imported, ours := folderOf(importPath); ours {
				importedDepth, _ := layers.depthOf(imported)
				assert.GreaterOrEqual(t, importedDepth, depth, "%s imports %s, which is in a layer above it", folder, imported)
			}
		}
	}
}

func TestEveryPublicPackageHasAComment(t *testing.T) {
	t.Parallel()
	for _, p := range list(t, "./...") {
		if p.isPublic() {
			assert.NotEmpty(t, p.Doc, p.ImportPath)
		}
	}
}
