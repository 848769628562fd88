package calljson

import (
	"encoding/json"
	"strings"
)

// Canonical returns the same text for all spellings of a JSON value, whatever their
// spaces, escapes and order of keys. What is not JSON is returned as it is.
func Canonical(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return text
	}
	canonical, _ := json.Marshal(value) // What was decoded can be encoded.
	return string(canonical)
}
