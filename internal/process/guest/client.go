package guest

import (
	"time"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client/runtimes"
)

// SYCL returns what knows the habits of the SYCL runtime, for the fronts that ask about them.
func (p *Process) SYCL() *runtimes.SYCL { return p.sycl }

func (c caller) BindsUSMToContext() bool        { return c.sycl.BindsUSMToContext() }
func (c caller) OwnsUSM(o *handles.Object) bool { return c.sycl.OwnsUSM(o) }
func (c caller) CommandTime() time.Duration     { return c.sycl.CommandTime() }
