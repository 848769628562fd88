package suggest

// Nearest returns the one of known that name resembles, if any does.
func Nearest(name string, known []string) (string, bool) {
	if len(name) > longestName {
		return "", false
	}
	return resembling(name, known)
}
