//go:build !linux

package bridge

import (
	"errors"
	"io"
)

var errNotLinux = errors.New("native programs run on Linux only")

// NewBoard fails here.
func NewBoard() (*Board, error) { return nil, errNotLinux }

func openBoard(string) (*Board, error) { return nil, errNotLinux }

// Close frees a board from [NewBoard].
func (b *Board) Close() error { return b.file.Close() }

func newPipes(*peer) (io.ReadWriteCloser, linePaths, error) { return nil, linePaths{}, errNotLinux }

func openPipes(*peer, linePaths) (io.ReadWriteCloser, error) { return nil, errNotLinux }
