package check

import (
	"fmt"

	"github.com/urmock/urmock/finding"
)

// maxOutput is how many bytes a launch may print. Real devices keep a few million.
const maxOutput = 64 << 20

// MayPrint counts the bytes that a work-item prints, and reports whether the launch is still
// within its limit. Passing the limit is a finding.
func (g *Group) MayPrint(lane int, site Site, bytes int) bool {
	c := g.checker
	if c.printed > maxOutput {
		return false
	}
	c.printed += bytes
	if c.printed > maxOutput {
		g.Fault(finding.Unsupported, lane, site, func() string {
			return fmt.Sprintf("the output is over the limit of %d bytes for a launch, and the rest is dropped", maxOutput)
		})
	}
	return c.printed <= maxOutput
}
