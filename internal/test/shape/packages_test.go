package shape_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/support/version"
)

const root = "../../.."

// listed is what "go list" says about a package.
type listed struct {
	ImportPath, Name, Doc string
	Imports               []string
	// Export is the compiler's file with the package's types. It needs the flag -export.
	Export string
}

func list(t *testing.T, args ...string) (packages []listed) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-json=ImportPath,Name,Doc,Imports,Export"}, args...)...)
	cmd.Dir, cmd.Stderr = root, t.Output()
	output, err := cmd.Output()
	require.NoError(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listed
		require.NoError(t, decoder.Decode(&p))
		packages = append(packages, p)
	}
	return packages
}

// folderOf returns where a package lies in the module, if it does.
func folderOf(importPath string) (folder string, ours bool) {
	return strings.CutPrefix(importPath, version.Module+"/")
}

// isPublic reports whether a package is one for users to import.
func (p listed) isPublic() bool {
	folder, ours := folderOf(p.ImportPath)
	parts := strings.Split(folder, "/")
	return ours && p.Name != "main" && parts[0] != "examples" && !slices.Contains(parts, "internal")
}
