package ur

// Extensions returns the extension entry points of api. If it has none, each returns
// [ErrUnsupportedFeature].
func Extensions(api API) ExtensionAPI {
	if extensions, ok := api.(ExtensionAPI); ok {
		return extensions
	}
	return Unimplemented{}
}

// Compiler turns a program's source into SPIR-V for a device, and returns its warnings
// as the log. If it fails, the error's text is the build log.
type Compiler func(device Device, options string) (module []byte, log string, err error)
