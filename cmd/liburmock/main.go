//go:build linux && cgo

// Liburmock is urmock as a shared library: a Unified Runtime adapter that the stock
// loader can load. It builds with Go and a C compiler:
//
//	make build
//
// Programs load it under "urmock run", or when UR_ADAPTERS_FORCE_LOAD holds its path.
package main

import _ "github.com/urmock/urmock/internal/process/addresslimit" // For running under ulimit -v.

func main() {}
