package loader

import "golang.org/x/sys/windows"

func load(path string) (module, error) {
	library, err := windows.LoadLibrary(path)
	lookUp := func(name string) uintptr {
		address, _ := windows.GetProcAddress(library, name)
		return address
	}
	fileOf := func(uintptr) string {
		file := make([]uint16, windows.MAX_LONG_PATH)
		length, _ := windows.GetModuleFileName(library, &file[0], uint32(len(file)))
		return windows.UTF16ToString(file[:length])
	}
	return module{lookUp, fileOf}, err
}
