package loader

import "syscall"

// load loads a library for good, and returns a function that gives the address of
// one of its symbols, or zero.
func load(path string) (lookUp func(name string) uintptr, err error) {
	library, err := syscall.LoadLibrary(path)
	return func(name string) uintptr {
		address, _ := syscall.GetProcAddress(library, name)
		return address
	}, err
}
