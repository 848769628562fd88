//go:build !race

package hostwatch

// RaceDetector returns the means of a Go test: under -race, the detector itself, and otherwise
// nil.
func RaceDetector() Means { return nil }

func copyUnseen(to, from []byte) { copy(to, from) }
