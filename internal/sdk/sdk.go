// Package sdk holds the files that tests in C, C++ and Python need beside the library: the
// headers, a CMake package, a pkg-config file and the pytest plugin. None has an absolute path in
// it, so the folder that they are written to can be moved.
package sdk

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/urmock/urmock/include"
	"github.com/urmock/urmock/internal/support/version"
)

//go:embed cmake urmock.pc python/*.dist-info python/pytest_urmock/*.py python/pytest_urmock/py.typed
var sources embed.FS

// File is a file to write, with a path that uses slashes.
type File struct {
	Path    string
	Content []byte
}

// All returns the files, with their paths below a prefix such as /usr/local.
func All() []File {
	files := collect(include.Files, ".", "include")
	files = append(files, collect(sources, "cmake", "lib/cmake/urmock")...)
	files = append(files, collect(sources, "urmock.pc", "lib/pkgconfig/urmock.pc")...)
	return append(files, collect(sources, "python", "share/urmock/python")...)
}

// Python returns the pytest plugin, for a folder on PYTHONPATH. Its metadata has pytest load it,
// and no other program does.
func Python() []File { return collect(sources, "python", "") }

// versionNumber is for CMake and Python's packaging, which know only versions made of numbers.
var versionNumber = sync.OnceValue(func() string {
	return cmp.Or(regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(version.String()), "0.0.0")
})

// collect returns the files at or below root, with destination in the place of root.
func collect(source fs.FS, root, destination string) (files []File) {
	// Reading what is embedded cannot fail.
	_ = fs.WalkDir(source, root, func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && path.Ext(name) != ".go" {
			content, _ := fs.ReadFile(source, name)
			within, _ := filepath.Rel(root, name)
			files = append(files, File{path.Join(destination, filepath.ToSlash(within)), bytes.ReplaceAll(content, []byte("@VERSION@"), []byte(versionNumber()))})
		}
		return nil
	})
	return files
}

// Write puts the files below a folder. It leaves alone those that are there already, so that
// nothing is rebuilt on their account.
func Write(folder string, files []File) error {
	for _, file := range files {
		if err := save(filepath.Join(folder, filepath.FromSlash(file.Path)), file.Content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func save(name string, content []byte, mode fs.FileMode) error {
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return replace(name, func(partial string) error { return os.WriteFile(partial, content, mode) })
}

// replace has create make a file beside name, and then renames it. A program that is using the
// old file keeps it, and none sees a part of the new one.
func replace(name string, create func(partial string) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	partial := name + "." + rand.Text()
	err := create(partial)
	if err == nil {
		err = os.Rename(partial, name)
	}
	if err != nil {
		_ = os.Remove(partial) // It may never have been made.
	}
	return err
}

// Install writes [All] below prefix, together with the command and the library that they lead to.
// Those two are copied into bin, unless the prefix is the folder that holds them.
func Install(prefix, command, library string) error {
	const libraryName = "liburmock.so"
	bin := "."
	if !isSameFile(command, filepath.Join(prefix, "urmock")) || !isSameFile(library, filepath.Join(prefix, libraryName)) {
		bin = "bin"
		if err := errors.Join(copyProgram(command, filepath.Join(prefix, bin, "urmock")), copyProgram(library, filepath.Join(prefix, bin, libraryName))); err != nil {
			return err
		}
	}
	link := func(partial string) error { return os.Symlink(filepath.Join("..", bin, libraryName), partial) }
	return errors.Join(replace(filepath.Join(prefix, "lib", libraryName), link), Write(prefix, All()))
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func copyProgram(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return save(to, content, 0o777)
}
