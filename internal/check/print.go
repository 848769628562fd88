package check

import (
	"fmt"

	"github.com/urmock/urmock/finding"
)

// maxOutput is how many bytes a launch may print. Real devices keep a few million.
const maxOutput = 64 << 20

// MayPrint accounts for some bytes that a work-item prints. If the launch has
// printed too much, that cuts it short and MayPrint returns false.
func (g *Group) MayPrint(lane int, site Site, bytes int) bool {
	c := g.checker
	if c.printed += bytes; c.printed > maxOutput && !c.out.Failed {
		g.Abort(finding.Unsupported, lane, c.source.Stack(c.source.Resolve(site)), fmt.Sprintf("the output is over the limit of %d bytes for a launch", maxOutput))
	}
	return c.printed <= maxOutput
}
