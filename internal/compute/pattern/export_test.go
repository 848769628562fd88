package pattern

// UsePlainLoops turns the vector instructions off, until the function that it returns is called.
func UsePlainLoops() (restore func()) {
	had := hasVectors
	hasVectors = false
	return func() { hasVectors = had }
}
