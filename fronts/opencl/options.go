package opencl

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/compute/clc"
)

// options is the text of a build's options, which C may leave null.
type options string

func (o *options) read(_ *call, text cabi.Ptr[byte]) {
	*o = options(cabi.String(word(text)))
}

func (o options) has(option string) bool {
	words, _ := clc.SplitOptions(string(o))
	return slices.Contains(words, option)
}

// forClang returns the options as clang takes them, or false if one is not OpenCL's.
func (o options) forClang() (arguments []string, ok bool) {
	words, closed := clc.SplitOptions(string(o))
	arguments, ok = clangArguments(words)
	return arguments, ok && closed
}

// suitLinker reports whether the options are valid for a link. Drivers accept compiler options
// there too, and programs often pass the same options to both steps.
func (o options) suitLinker() bool {
	const library, passOn = "-create-library", "-enable-link-options"
	words, closed := clc.SplitOptions(string(o))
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
			// These options request the default behaviour, or permit optimisations that are
			// never made.
		default:
			return nil, false
		}
	}
	return arguments, true
}
