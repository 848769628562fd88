//go:build linux

package main

// #include <stdlib.h>
// #include <sys/mman.h>
// #include "tool.h"
import "C"

import (
	"bytes"
	"os"
	"syscall"
	"unsafe"
)

// runUnseen runs a command line to its end, whatever the program does about children.
func runUnseen(command []string, input []byte) (stdout, stderr []byte, status int, err error) {
	arguments, environment := cStrings(command), cStrings(os.Environ())
	defer freeStrings(arguments)
	defer freeStrings(environment)
	// Another goroutine runs on a thread of Go's, and leaves the caller's free to take signals.
	ended := make(chan C.tool_result)
	go func() {
		ended <- C.tool_run(&arguments[0], &environment[0], unsafe.Pointer(unsafe.SliceData(input)), C.size_t(len(input)))
	}()
	result := <-ended
	if result.error != 0 {
		err = syscall.Errno(result.error)
	}
	return takeText(result.output), takeText(result.messages), int(result.status), err
}

// cStrings returns an array that ends with a null pointer.
func cStrings(texts []string) []*C.char {
	array := make([]*C.char, len(texts)+1)
	for i, text := range texts {
		array[i] = C.CString(text)
	}
	return array
}

func freeStrings(array []*C.char) {
	for _, text := range array {
		C.free(unsafe.Pointer(text))
	}
}

func takeText(text C.tool_text) []byte {
	if text.size == 0 {
		return nil
	}
	defer C.munmap(text.data, text.size)
	return bytes.Clone(unsafe.Slice((*byte)(text.data), text.size))
}
