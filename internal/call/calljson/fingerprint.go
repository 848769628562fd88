package calljson

import (
	"hash/maphash"

	"github.com/tidwall/gjson"
)

var seed = maphash.MakeSeed()

// Fingerprint is the same for all spellings of a JSON value, whatever their spaces,
// escapes and order of keys. Other values share it with odds of one in 2⁶⁴. It holds
// only within one process.
func Fingerprint(value gjson.Result) uint64 {
	switch {
	case value.Type == gjson.String:
		return ^maphash.String(seed, value.Str)
	case value.Type != gjson.JSON:
		return maphash.String(seed, value.Raw)
	}
	// A sum ignores the order, which in a list the indexes bring back.
	sum := uint64(value.Raw[0])
	for key, part := range value.ForEach {
		sum += maphash.Comparable(seed, [2]uint64{maphash.String(seed, key.Str) + uint64(key.Num), Fingerprint(part)})
	}
	return sum
}
