package loader

import (
	"fmt"
	"os"
	"slices"

	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/ur"
)

// module is a library that has been loaded for good.
type module struct {
	// lookUp returns the address of a symbol, or zero.
	lookUp func(name string) uintptr
	// fileOf returns the path of the library that holds an address.
	fileOf func(address uintptr) string
}

// function is what a loader has for an entry point.
type function struct {
	forms []abi.Form
	// doubt is the error for each call, if the loader may be of revisions that differ in it.
	doubt error
}

// bind finds every function. Most loaders call themselves 0.12, so it is their functions and
// the texts in their files that tell them apart.
func (l *Library) bind(m module) error {
	for _, name := range []string{
		"urLoaderInit", "urLoaderTearDown", "urLoaderConfigCreate", "urLoaderConfigEnableLayer", "urLoaderConfigRelease",
	} {
		l.own[name] = m.lookUp(name)
		if l.own[name] == 0 {
			return fmt.Errorf("it lacks %s, so it is no UR loader: %w", name, ur.ErrUnsupportedVersion)
		}
	}
	revisions, err := abi.Known(os.Getenv(abi.Variable))
	if err != nil {
		return err
	}
	addresses := map[string]uintptr{}
	revisions, err = revisions.Exporting(func(name string) bool {
		addresses[name] = m.lookUp(name)
		return addresses[name] != 0
	})
	if err != nil {
		return fmt.Errorf("%w: %w", err, ur.ErrUnsupportedVersion)
	}
	if len(revisions) > 1 {
		file, _ := os.ReadFile(m.fileOf(l.own["urLoaderInit"])) // A file that cannot be read tells nothing.
		revisions = revisions.Holding(file)
	}
	l.functions = functionsOf(revisions)
	entries := map[abi.Form]uintptr{}
	for _, form := range revisions[0].Forms() {
		entries[form] = addresses[form.String()]
	}
	l.enter = func(form abi.Form, frame []uintptr) ur.Result { return invoke(entries[form], form.Arguments(frame)...) }
	return nil
}

func functionsOf(revisions abi.Revisions) map[ur.Function]function {
	functions := map[ur.Function]function{}
	for _, form := range revisions[0].Forms() {
		functions[form.Function()] = function{forms: append(functions[form.Function()].forms, form)}
	}
	for _, other := range revisions[1:] {
		for _, form := range other.Forms() {
			if f := functions[form.Function()]; !slices.Contains(f.forms, form) {
				f.doubt = ur.ErrUnsupportedVersion.Because("%v", revisions.Undecided(form))
				functions[form.Function()] = f
			}
		}
	}
	return functions
}

// has reports whether the loader has a function for an entry point.
func (l *Library) has(f ur.Function) bool { return len(l.functions[f].forms) > 0 }
