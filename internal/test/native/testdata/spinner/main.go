// Spinner loads liburmock into a Go program, and then needs a goroutine preempted.
package main

// #include <dlfcn.h>
// #include <stdlib.h>
// static void *load(void) { return dlopen(getenv("URMOCK_LIBRARY"), RTLD_NOW); }
import "C"

import (
	"fmt"
	"runtime"
)

func main() {
	if C.load() == nil {
		panic(C.GoString(C.dlerror()))
	}
	runtime.GOMAXPROCS(1)
	go func() {
		for {
		}
	}()
	for range 3 {
		runtime.Gosched()
	}
	fmt.Println("preempted")
}
