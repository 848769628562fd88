package addresslimit

// In a program with cgo, the runtime gets its memory and threads from the C library.

// #cgo LDFLAGS: -Wl,--wrap=mmap -Wl,--wrap=pthread_create
import "C"
