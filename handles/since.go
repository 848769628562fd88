package handles

// Now returns the present moment for LiveSince: the number of objects that were ever added.
func (f friends) Now() uint64 {
	f.table.mu.Lock()
	defer f.table.mu.Unlock()
	return f.table.added
}

// LiveSince is [Table.Live] for the objects that were made after a moment.
func (f friends) LiveSince(moment uint64) []*Object {
	if f.Now() == moment {
		return nil
	}
	return f.table.liveSince(moment)
}

// ForeignStackAt returns what [ForeignSite] made a site from, or nil if it is not such a site.
func (friends) ForeignStackAt(site Site) ForeignStack {
	if site.stack == nil {
		return nil
	}
	return site.stack.foreign
}
