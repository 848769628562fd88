package clc

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// explain adds to clang's refusal of a source why it may have been written that way:
// for a later OpenCL C, or for an extension that only the real device has. Clang's
// messages do not tell, so it is asked to parse the source under each assumption.
func (j job) explain(ctx context.Context, refusal *BuildError) {
	if j.Target == nil || refusal.Crashed {
		return
	}
	parses := func(d dialect, options ...string) bool {
		_, _, err := j.clang(ctx, d, append(options, "-fsyntax-only")...)
		return err == nil
	}
	if _, chosen := j.option(standardOption); !chosen && parses(dialect{j.Target, "CL3.0"}) {
		// It comes first, as programs often print only the start of a log.
		refusal.Log = "note: the source needs -cl-std=CL3.0. Without that option, the language is OpenCL C 1.2.\n" + refusal.Log
		return
	}
	if len(j.Target.Unmodelled) == 0 {
		return
	}
	needed := callsVendorFunction(refusal.Log, j.Target.Unmodelled)
	claimed := *j.Target
	claimed.Extensions = slices.Concat(claimed.Extensions, claimed.Unmodelled)
	// The option swaps clang's table of built-in functions for its header, which has more.
	if needed == nil && parses(dialect{&claimed, j.dialects[0].standard}, "-cl-no-stdinc") {
		needed = j.Target.Unmodelled
	}
	if needed != nil {
		refusal.Unsupported = "the source needs an extension that the profile lists and urmock does not model, among " + strings.Join(needed, ", ")
	}
}

// callsVendorFunction returns the extensions of a vendor whose built-in function an error
// names. Clang knows few of those, but cl_VENDOR_… calls its functions VENDOR_….
func callsVendorFunction(log string, extensions []string) (ofVendor []string) {
	for _, match := range regexp.MustCompile(`(?m)error: [^'\n]*'([a-z]+_)\w+'`).FindAllStringSubmatch(log, -1) {
		for _, name := range extensions {
			if strings.HasPrefix(name, "cl_"+match[1]) {
				ofVendor = append(ofVendor, name)
			}
		}
		if ofVendor != nil {
			break
		}
	}
	return ofVendor
}
