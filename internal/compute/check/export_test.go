package check

// LimitReleases stands in for a launch that fills gigabytes.
func (c *Checker) LimitReleases(n release) { c.graph.limit = n }
