package ur

// Extension is a struct that can stand in the Next chain of another.
type Extension interface {
	StructureType() StructureType
}

// FindExtension returns the first extension of type E in chain that is not nil.
func FindExtension[E Extension](chain []Extension) (none E, ok bool) {
	for _, extension := range chain {
		if found, ok := extension.(E); ok && extension != Extension(none) {
			return found, true
		}
	}
	return none, false
}
