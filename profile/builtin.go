package profile

import "sync"

var defaultProfile = sync.OnceValue(func() *Profile { return Single() })

// Default returns the machine that a mock has unless it is given another: one
// discrete Level Zero GPU that the SYCL runtime accepts.
func Default() *Profile { return defaultProfile() }
