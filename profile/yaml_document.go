package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/urmock/urmock/internal/support/lazy"
)

const (
	// maxEntries bounds a list or a mapping, whose keys the library compares in pairs.
	maxEntries = 1024
	maxDepth   = 1000
)

var errTooManyEntries = fmt.Errorf("a list or a mapping may have up to %d entries", maxEntries)

// document returns the root of a file's one document, if that is within the limits.
func document(data []byte) (*yaml.Node, error) {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	switch err := decoder.Decode(&first); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case err != nil:
		return nil, explainSyntax(data, err)
	}
	switch err := decoder.Decode(&second); {
	case err == nil && second.Content[0].Tag != "!!null":
		return nil, &lineError{second.Line, errors.New("a file holds one profile, and a second starts here")}
	case err != nil && !errors.Is(err, io.EOF):
		return nil, explainSyntax(data, err)
	}
	room := maxFileSize
	return first.Content[0], measure(first.Content[0], 1, &room)
}

// measure checks the limits as if each alias were written out, and subtracts the node's size
// from room.
func measure(node *yaml.Node, depth int, room *int) error {
	target := resolve(node)
	entries := len(target.Content)
	if target.Kind == yaml.MappingNode {
		entries /= 2
	}
	*room -= len(target.Value) + 1
	switch {
	case *room < 0:
		return &lineError{node.Line, fmt.Errorf("with its aliases written out, a profile may have up to %d MiB", maxFileSize/miB)}
	case entries > maxEntries:
		return &lineError{node.Line, errTooManyEntries}
	case depth > maxDepth:
		return &lineError{node.Line, fmt.Errorf("this contains itself, or is nested more than %d deep", maxDepth)}
	}
	for _, child := range target.Content {
		if err := measure(child, depth+1, room); err != nil {
			return err
		}
	}
	return nil
}

// commonMistakes are the usual causes of a syntax error, which the YAML library reports in its
// own terms and often on a later line.
var commonMistakes = []struct {
	pattern func() *regexp.Regexp
	remedy  string
}{
	{lazy.Regexp("^```"), "remove the Markdown fence"},
	{lazy.Regexp(`^ *\t\s*[^\s#]`), "indent with spaces, not tabs"},
	{lazy.Regexp(`^[ -]*[A-Za-z_]\w*:\S`), "put a space after the colon"},
	{lazy.Regexp(`^ *-[A-Za-z_{]`), "put a space after the dash"},
	{lazy.Regexp(`^[ -]*\w+: +\w[^#]*: `), "put a value that has a colon in quotes"},
}

var syntaxError = lazy.Regexp(`^yaml: (?:line (\d+): )?(.*)`)

func explainSyntax(data []byte, err error) error {
	parts := syntaxError().FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	reported, _ := strconv.Atoi(parts[1])
	number := 0
	for line := range bytes.Lines(data) {
		number++
		for _, slip := range commonMistakes {
			if slip.pattern().Match(line) {
				return &lineError{number, fmt.Errorf("%s (%w)", slip.remedy, err)}
			}
		}
	}
	if reported == 0 {
		return fmt.Errorf("this is not YAML: %s", parts[2])
	}
	return &lineError{reported, fmt.Errorf("this is not YAML: %s; check the indentation, quotes and brackets near this line", parts[2])}
}
