package libbuild

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urmock/urmock/internal/process/wire"
)

// embedScout compiles the scout, and returns a file of C that puts it into a section of the
// library. So there is still only one file to install.
func (l Library) embedScout(ctx context.Context, folder, scratch string) (string, error) {
	built := filepath.Join(scratch, "scout.so")
	if err := l.compileC(ctx, "-shared", "-fPIC", "-Os", "-s", "-o", built, filepath.Join(folder, "_scout", "scout.c"), "-ldl"); err != nil {
		return "", err
	}
	scout, err := os.ReadFile(built)
	if err != nil {
		return "", err
	}
	text := fmt.Appendf(nil, "__attribute__((used, section(%q))) static const unsigned char scout[] = {", wire.ScoutSection)
	for _, b := range scout {
		text = fmt.Appendf(text, "%d,", b)
	}
	name := filepath.Join(scratch, "scout.c")
	return name, os.WriteFile(name, append(text, "};\n"...), 0o600)
}
