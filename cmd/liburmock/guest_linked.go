//go:build linux

package main

// #include <stdlib.h>
// #include "guest.h"
import "C"

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/process/guest"
)

//export urmockLeadLoaders
func urmockLeadLoaders(library *C.char) {
	old := os.Environ()
	changed, err := guest.LinkedEnvironment(slices.Clone(old), C.GoString(library))
	if err != nil {
		fmt.Fprintln(os.Stderr, "liburmock:", err)
		return
	}
	// Package os passes each change on to C.
	for _, entry := range old {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(changed, entry) {
			_ = os.Unsetenv(name) // It cannot fail.
		}
	}
	for _, entry := range changed {
		if name, value, _ := strings.Cut(entry, "="); !slices.Contains(old, entry) {
			_ = os.Setenv(name, value) // The names are valid, and no value holds a NUL.
		}
	}
}

func (host) SetLastWords(text string) {
	if text == "" {
		C.guest_set_last_words(nil)
	} else {
		C.guest_set_last_words(C.CString(text))
	}
}
