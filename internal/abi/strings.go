package abi

import (
	"sync"

	"github.com/urmock/urmock/ur"
)

// Strings keeps the strings that C has been given pointers to. The zero value is ready
// to use, and safe for concurrent use.
type Strings struct{ kept sync.Map }

// Intern returns the address of a C string that lasts as long as s.
func (s *Strings) Intern(text string) uintptr {
	kept, _ := s.kept.LoadOrStore(text, append([]byte(text), 0))
	return uintptr(ur.PtrTo(kept.([]byte)).Addr())
}
