package scenario

import (
	"fmt"
	"os"
	"strings"

	"github.com/urmock/urmock/internal/support/lazy"
)

// maxExpansion is the most that the values of variables may add to a script.
const maxExpansion = 64 << 20

// inheritedLength stands for the length of a variable that the script has not set, such as WORK.
const inheritedLength = 128

var scriptWord = lazy.Regexp(`(?:'[^']*'|[^\s'])+`)

// checkExpansion refuses a script whose variables would grow past the limit, as they do after
// thirty lines of "env A=$A$A". testscript expands a line before any command here sees it, so
// this computes their lengths before the run. It assumes that every condition is met.
func checkExpansion(script string) (line int, err error) {
	if !strings.Contains(script, "$") {
		return 0, nil
	}
	// The empty name stands for any variable whose name is itself computed.
	longest, total := map[string]int{}, 0
	for text := range strings.Lines(script) {
		line++
		if !strings.Contains(text, "$") && !strings.Contains(text, "env") {
			continue
		}
		maySet := false
		for _, word := range scriptWord().FindAllString(text, -1) {
			if word[0] == '#' {
				break
			}
			added := 0
			rest := os.Expand(word, func(name string) string {
				name, isQuoted := strings.CutSuffix(name, "@R")
				length, isSet := longest[name]
				if !isSet {
					length = inheritedLength
				}
				length = max(length, longest[""])
				added += length
				if isQuoted {
					added += length
				}
				return ""
			})
			total += added
			if total > maxExpansion {
				return line, fmt.Errorf("variables may add up to %d MiB to a script", maxExpansion>>20)
			}
			if name, _, _ := strings.Cut(word, "="); maySet {
				if strings.ContainsAny(name, "$'") {
					name = ""
				}
				_, value, _ := strings.Cut(rest, "=")
				longest[name] = max(longest[name], len(value)+added)
			}
			maySet = maySet || word == "env"
		}
	}
	return 0, nil
}
