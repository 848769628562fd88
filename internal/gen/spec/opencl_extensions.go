package spec

import (
	"bytes"
	_ "embed"
	"fmt"

	"go.yaml.in/yaml/v3"
)

//go:embed opencl_extensions.yaml
var openCLExtensionsFile []byte

// OpenCLExtensions returns the functions of OpenCL's extensions that are served. They are
// described by hand, as some are in no header.
func OpenCLExtensions() ([]Function, error) {
	var file struct {
		Common    []Var
		Functions []Function
	}
	decoder := yaml.NewDecoder(bytes.NewReader(openCLExtensionsFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("opencl_extensions.yaml: %w", err)
	}
	return file.Functions, nil
}
