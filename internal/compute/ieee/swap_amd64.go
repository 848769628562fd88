package ieee

// swap sets the register MXCSR, and returns what it held.
func swap(modes Modes) Modes
