package profile

import (
	"strings"
	"testing"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/assert"
)

func FuzzSizesAreReadAsByHumanize(f *testing.F) {
	for _, text := range []string{
		"16 GiB", "16GB", "1.5 gib", ".5kB", "2 Mi", "7 B", "7", "15 EiB", "16 EiB", "18446744073709551615 b", "18446744073709551616 b",
		"9007199254740993 B", "1e3 kB", "-1 kB", "+1 kB", "1 iB", "1 bb", "1 k B", "1.2.3 MB", "GiB", " 1 kB", "1\tkB ", "0x10 kB", "1_0 kB", "",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, ",") {
			t.Skip("a profile may have no comma in a number")
		}
		want, err := humanize.ParseBytes(text)
		got, ok := parseSize(text)
		if assert.Equal(t, err == nil, ok, "%q", text) && ok {
			assert.Equal(t, want, got, "%q", text)
		}
	})
}
