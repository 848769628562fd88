//go:build !unix

package tracefile

import "io"

func create(path string) (io.WriteCloser, error) { return createPlain(path) }
