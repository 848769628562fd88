package opencl

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/abi"
)

// options is the text of a build's options, which C may leave null.
type options string

func (o *options) read(_ *call, word uintptr) error {
	*o = options(abi.String(word))
	return nil
}

// words splits the options at white space, as drivers do: double quotes keep text
// together and are dropped, and a backslash keeps a quote or a space. Any other
// backslash, and a single quote, may be part of a path or of C, and stays. It reports
// false if a quote is not closed.
func (o options) words() (words []string, ok bool) {
	var word []byte
	var quoted, started bool
	for i := 0; i < len(o); i++ {
		switch c := o[i]; {
		case c == '\\' && i+1 < len(o) && (o[i+1] == '"' || o[i+1] == ' ' && !quoted):
			i++
			word, started = append(word, o[i]), true
		case c == '"':
			quoted, started = !quoted, true
		case quoted || strings.IndexByte(" \t\n\v\f\r", c) < 0:
			word, started = append(word, c), true
		case started:
			words, word, started = append(words, string(word)), word[:0], false
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words, !quoted
}

func (o options) has(option string) bool {
	words, _ := o.words()
	return slices.Contains(words, option)
}

// forClang returns the options as clang takes them, or false if one is not OpenCL's.
func (o options) forClang() (arguments []string, ok bool) {
	words, closed := o.words()
	arguments, ok = clangArguments(words)
	return arguments, ok && closed
}

// suitLinker reports whether the options are valid for a link. Drivers let those of a
// compilation pass, and programs often give both steps the same.
func (o options) suitLinker() bool {
	const library, passOn = "-create-library", "-enable-link-options"
	words, closed := o.words()
	_, ok := clangArguments(slices.DeleteFunc(words, func(word string) bool { return word == library || word == passOn }))
	return ok && closed && (o.has(library) || !o.has(passOn))
}

const correctlyRounded = "-cl-fp32-correctly-rounded-divide-sqrt"

func clangArguments(words []string) (arguments []string, ok bool) {
	for ; len(words) > 0; words = words[1:] {
		word := words[0]
		if (word == "-D" || word == "-I") && len(words) > 1 {
			word, words = word+words[1], words[1:]
		}
		has := func(prefix string) bool { return len(word) > len(prefix) && strings.HasPrefix(word, prefix) }
		switch {
		case has("-D"), has("-I"), slices.Contains([]string{
			"-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0", "-cl-std=CLC++", "-cl-std=CLC++1.0", "-cl-std=CLC++2021",
			"-w", "-Werror", "-cl-single-precision-constant", "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-uniform-work-group-size",
		}, word):
			arguments = append(arguments, word)
		case has("-cl-nv-"), has("-cl-intel-"), slices.Contains([]string{
			"-g", "-cl-kernel-arg-info", "-cl-opt-disable", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-denorms-are-zero",
			"-cl-unsafe-math-optimizations", correctlyRounded, "-cl-strict-aliasing", "-cl-no-subgroup-ifp",
		}, word), word == "":
			// These ask for what is done anyway, or allow what is never done.
		default:
			return nil, false
		}
	}
	return arguments, true
}
