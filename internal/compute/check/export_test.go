package check

import "math"

// LimitReleases stands in for a launch that fills gigabytes.
func (c *Checker) LimitReleases(n release) { c.graph.limit = n }

// WithoutCredit calls do as if every log had become too costly.
func (c *Checker) WithoutCredit(do func()) {
	defer func(credit int) { c.credit = credit }(c.credit)
	c.credit = math.MinInt
	do()
}
