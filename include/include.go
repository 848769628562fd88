// Package include holds the headers for tests in C and C++, so that a Go program can write them out.
// The command does: see "urmock files".
package include

import "embed"

// Files has each header under the name that it is included by, such as "urmock/gtest.hpp".
// It has this file too, as no pattern can leave out one file.
//
//go:embed *
var Files embed.FS
