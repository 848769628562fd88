// Package frames trims the Go stacks of reports. It tells whose code a frame is by the folder
// of its source file, so renaming a function or the module changes nothing.
package frames

import (
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
)

// The folders of urmock and of the standard library, as this binary's stacks spell them.
// That depends on -trimpath and on vendoring, so each is taken from a function in it.
var (
	moduleRoot   = strings.TrimSuffix(folderOf(finding.Kinds), "finding/")
	standardRoot = strings.TrimSuffix(folderOf(runtime.Gosched), "runtime/")
)

// libraryFolders are the folders of the module that users import, directly or not. Its
// examples and commands are programs like any other.
var libraryFolders = []string{
	"callbacks", "coverage", "dummy", "finding", "fronts", "handles", "include", "internal", "itt", "kernel", "kernelinterop",
	"native", "profile", "replay", "scenario", "sim", "testutil", "trace", "ur", "urmock",
}

func folderOf(function any) string {
	entry := reflect.ValueOf(function).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	folder, _ := path.Split(file)
	return folder
}

// OfUser returns stack without the frames of urmock itself, the Go runtime and
// package testing, and without the import paths of the functions that remain.
func OfUser(stack []finding.Frame) (shown []finding.Frame) {
	for _, frame := range stack {
		if !isPlumbing(frame.File) {
			_, frame.Function = path.Split(frame.Function)
			shown = append(shown, frame)
		}
	}
	return shown
}

func isPlumbing(file string) bool {
	// The compiler's wrappers, and frames that are unknown, have no folder.
	return !strings.Contains(file, "/") || IsIn(file, libraryFolders...) ||
		isStandard(file, "runtime", "testing", "testing/synctest", "reflect", "sync", "internal/sync")
}

// IsIn reports whether a source file is in or below one of the top folders of urmock.
// A test is not: it is a user of the code beside it.
func IsIn(file string, folders ...string) bool {
	inModule, ok := strings.CutPrefix(file, moduleRoot)
	top, _, _ := strings.Cut(inModule, "/")
	return ok && slices.Contains(folders, top) && !strings.HasSuffix(file, "_test.go")
}

// IsRuntime reports whether a source file belongs to Go's runtime.
func IsRuntime(file string) bool { return isStandard(file, "runtime") }

func isStandard(file string, packages ...string) bool {
	inLibrary, ok := strings.CutPrefix(file, standardRoot)
	return ok && slices.Contains(packages, path.Dir(inLibrary))
}
