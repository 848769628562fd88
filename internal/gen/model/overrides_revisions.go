package model

// How UR's revisions relate, where their headers do not say.

// Go has the declarations of the first source, and then those that are new in each revision
// from the second on. What came and went in between is left to the C binding.
const (
	firstSource      = "2025.3.2"
	laterSourcesFrom = "ee4388ff0"
)

// longerForms lists the C functions that gained a parameter which a back end must see. Go keeps
// the method that it had, and gets a second one. The numbers lie below those of the extensions.
var longerForms = []struct {
	cName, name string
	id          uint32
}{
	{"urProgramBuildExp", "urProgramBuildWithFlagsExp", 511},
	{"urProgramCompileExp", "urProgramCompileWithFlagsExp", 510},
	{"urProgramLinkExp", "urProgramLinkWithFlagsExp", 509},
	{"urBindlessImagesImageCopyExp", "urBindlessImagesImageCopyWithTypesExp", 508},
}
