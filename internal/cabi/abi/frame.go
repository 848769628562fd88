// Package abi is UR's binding to C, in both directions. A [Server] answers calls that C
// code makes; [Call] makes one on a C driver. The frames and structs are generated, and
// are converted by package [cabi] and by the converters here, for what only UR has.
//
// UR has many revisions, and Go has one API. So each C function has a [Form] for each list of
// parameters that it has had, and a [Revision] is no more than which form is in which slot. A
// [Loader] works out the revision from what a loader shows of itself.
package abi

import (
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// word is a C argument, handle or void pointer.
type word = uintptr

// frame is the C arguments of one entry point: a word for each, and three for a rectangle.
type frame interface {
	// check makes those of the specification's checks that only C can fail.
	check() error
	convert(x *cabi.Codec, p ur.Params)
}

// answerer is the frame of a call that takes more than one call in Go to answer.
type answerer interface {
	answer(s *Server, p ur.Params) error
}

// hasOutputs reports whether a call that ended with err wrote its outputs. A link
// that fails may still give a program, which holds the log.
func hasOutputs(f ur.Function, err error) bool {
	return err == nil || f == ur.FunctionProgramLink || f == ur.FunctionProgramLinkExp || f == ur.FunctionProgramLinkWithFlagsExp
}
