package cabi

import (
	"sync"

	"github.com/urmock/urmock/ur"
)

// interned has the strings that C has been given pointers to, which it never gives back.
var interned sync.Map

// Intern returns the address of a C string that lasts as long as the process.
func Intern(text string) uintptr {
	kept, _ := interned.LoadOrStore(text, append([]byte(text), 0))
	return uintptr(ur.PtrTo(kept.([]byte)).Addr())
}
