//go:build !windows

package loader

import "github.com/ebitengine/purego"

// load loads a library for good, and returns a function that gives the address of
// one of its symbols, or zero.
func load(path string) (lookUp func(name string) uintptr, err error) {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	return func(name string) uintptr {
		address, _ := purego.Dlsym(library, name)
		return address
	}, err
}
