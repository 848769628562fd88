package ur

// Extension is a struct that can stand in the Next chain of another.
type Extension interface {
	StructureType() StructureType
}

// FindExtension returns the first extension of type E in chain.
func FindExtension[E Extension](chain []Extension) (found E, ok bool) {
	for _, extension := range chain {
		if found, ok = extension.(E); ok {
			break
		}
	}
	return found, ok
}
