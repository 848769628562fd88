//go:build !linux

package bridge

import "errors"

var errNotLinux = errors.New("native programs run on Linux only")

// NewBoard fails here.
func NewBoard() (*Board, error) { return nil, errNotLinux }

func openBoard(string) (*Board, error) { return nil, errNotLinux }

// Close frees a board from [NewBoard].
func (b *Board) Close() error { return b.file.Close() }
