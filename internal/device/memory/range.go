package memory

// Range is the bytes from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// Overlap reports whether two lists of ranges, each sorted by start, share a byte.
func Overlap(a, b []Range) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].End <= b[0].Start:
			a = a[1:]
		case b[0].End <= a[0].Start:
			b = b[1:]
		default:
			return true
		}
	}
	return false
}
