package profile

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
)

// parseSize reads a number with a unit, such as "1.5 GiB". The libraries that do so import
// math/big, which would lengthen the build of every test.
func parseSize(text string) (size uint64, ok bool) {
	number := strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsSpace(r) })
	unit, ok := sizeOfUnit(strings.ToLower(strings.TrimSpace(text[len(number):])))
	if !ok || strings.Trim(number, "0123456789.") != "" {
		return 0, false
	}
	// A float would round a whole number above 2⁵³.
	if whole, err := strconv.ParseUint(number, 10, 64); err == nil {
		overflow, product := bits.Mul64(whole, unit)
		return product, overflow == 0
	}
	fraction, err := strconv.ParseFloat(number, 64)
	product := fraction * float64(unit)
	return uint64(product), err == nil && product < math.MaxUint64
}

// sizeOfUnit returns the bytes in a unit that is written in lower case, with or without its "b".
func sizeOfUnit(unit string) (size uint64, ok bool) {
	prefix := strings.TrimSuffix(unit, "b")
	decimal, binary := uint64(1), uint64(1)
	for _, letter := range []string{"k", "m", "g", "t", "p", "e"} {
		decimal, binary = decimal*1000, binary*1024
		switch prefix {
		case letter:
			return decimal, true
		case letter + "i":
			return binary, true
		}
	}
	return 1, prefix == ""
}
