package spec

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed extensions.yaml
var extensionsFile []byte

// firstExtensionID leaves room for the entry points that UR has yet to add.
const firstExtensionID = 512

// Extension is an entry point of urmock's own. It has no C binding.
type Extension struct {
	Function
	// Doc is a sentence that lacks its subject, the entry point's name.
	Doc string
}

// extensionEntry is an item of extensions.yaml, which explains the fields.
type extensionEntry struct {
	Name, Doc   string
	Bookkeeping bool
	Params      []Var
	Checks      []Error
}

// LoadExtensions adds urmock's own entry points to a description of UR.
func (api *API) LoadExtensions() error {
	var file struct {
		Handles   []string
		Common    []Var
		Functions []extensionEntry
	}
	decoder := yaml.NewDecoder(bytes.NewReader(extensionsFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return fmt.Errorf("extensions.yaml: %w", err)
	}
	for i, e := range file.Functions {
		f := Function{Name: e.Name, ID: firstExtensionID + uint32(i), Params: e.Params, Errors: e.errors()}
		api.Extensions = append(api.Extensions, Extension{f, e.Doc})
	}
	api.ExtensionHandles = file.Handles
	return nil
}

// errors returns what the header would list for the entry point.
func (e extensionEntry) errors() (all []Error) {
	for _, v := range e.Params {
		isNull := []string{"NULL == " + v.Name}
		switch {
		case v.Has("optional") || v.Has("out"):
		case strings.HasSuffix(v.Type, "_handle_t"):
			all = append(all, Error{"UR_RESULT_ERROR_INVALID_NULL_HANDLE", isNull})
		case strings.HasSuffix(v.Type, "*") || strings.HasPrefix(v.Name, "pfn"):
			all = append(all, Error{"UR_RESULT_ERROR_INVALID_NULL_POINTER", isNull})
		}
	}
	if !e.Bookkeeping {
		for _, name := range []string{"DEVICE_LOST", "OUT_OF_HOST_MEMORY", "OUT_OF_RESOURCES"} {
			all = append(all, Error{Name: "UR_RESULT_ERROR_" + name})
		}
	}
	return append(all, e.Checks...)
}
