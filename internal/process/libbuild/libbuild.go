// Package libbuild builds liburmock.so, with a Go runtime that is set up to live in
// another program's process.
package libbuild

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// runtimeSettings are the library's defaults for GODEBUG.
var runtimeSettings = []string{
	// Preemption signals would interrupt the program's threads and reach its handlers.
	"asyncpreemptoff=1",
	// The stack of a thread that calls the library keeps its room for signal handlers.
	"gcshrinkstackoff=1",
	// The runtime would reread its CPU limit from descriptors that the program may have reused.
	"updatemaxprocs=0",
}

// Library describes a build.
type Library struct {
	// Source is the folder of urmock's module, and Output the file to write. Both are absolute.
	Source, Output string
	// LinkerFlags are added to those that the library needs.
	LinkerFlags string
	// Env is added to the environment of the go command.
	Env []string
}

// Build runs the go command. Its error has what that printed.
func (l Library) Build(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "urmock-build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // It is only a temporary folder.
	root, err := l.goRoot(ctx, scratch)
	if err != nil {
		return err
	}
	folder, overlay := filepath.Join(l.Source, "cmd", "liburmock"), filepath.Join(scratch, "overlay.json")
	scout, err := l.embedScout(ctx, folder, scratch)
	if err != nil {
		return err
	}
	if err := writeOverlay(overlay, filepath.Join(folder, "_runtime"), filepath.Join(root, "src", "runtime")); err != nil {
		return err
	}
	prelinks, placement := l.canPrelink(ctx, scratch), ""
	if prelinks {
		placement = prelinkFlags
	}
	// The scout goes to the linker. An overlay could not add it to a module in the module cache.
	flags := fmt.Sprintf(`-ldflags=%s -X=runtime.godebugDefault=%s -extldflags '-Wl,-soname,liburmock.so %s -Xlinker "--version-script=%s" "%s"'`,
		l.LinkerFlags, strings.Join(runtimeSettings, ","), placement, filepath.Join(folder, "hsa.map"), scout)
	build := l.command(ctx, filepath.Join(root, "bin", "go"), "build", "-buildmode=c-shared", "-overlay", overlay, flags, "-o", l.Output, folder)
	build.Env = append(build.Env, "GOROOT="+root)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	if prelinks {
		return prelink(l.Output)
	}
	return nil
}

// compileC runs the C compiler that cgo would. Its error has what that printed.
func (l Library) compileC(ctx context.Context, args ...string) error {
	compiler, err := l.command(ctx, "go", "env", "CC").Output()
	if err != nil {
		return err
	}
	words := append(strings.Fields(string(compiler)), args...)
	if output, err := l.command(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (l Library) command(ctx context.Context, tool string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir = l.Source
	cmd.Env = append(append(cmd.Environ(), l.Env...), "CGO_ENABLED=1")
	return cmd
}

// goRoot returns the folder of the toolchain that the module selects. An overlay may not
// name a file in the module cache, where a downloaded toolchain lies, so such a toolchain
// goes by a link in scratch.
func (l Library) goRoot(ctx context.Context, scratch string) (string, error) {
	var complaints strings.Builder
	query := l.command(ctx, "go", "env", "GOROOT", "GOMODCACHE")
	query.Stderr = &complaints
	answer, err := query.Output()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, &complaints)
	}
	root, cache, _ := strings.Cut(strings.TrimSpace(string(answer)), "\n")
	if !strings.HasPrefix(root, filepath.Clean(cache)+string(filepath.Separator)) {
		return root, nil
	}
	link := filepath.Join(scratch, "go")
	return link, os.Symlink(root, link)
}

// writeOverlay writes a file for go's -overlay that lays the files of one folder over another.
func writeOverlay(name, upper, lower string) error {
	files, err := os.ReadDir(upper)
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for _, file := range files {
		replace[filepath.Join(lower, file.Name())] = filepath.Join(upper, file.Name())
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o600)
}
