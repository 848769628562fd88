package handles

// attachment is what some layer above the back end knows about an object.
type attachment struct {
	key, value any
	older      *attachment
}

func (a *attachment) find(key any) any {
	for ; a != nil; a = a.older {
		if a.key == key {
			return a.value
		}
	}
	return nil
}

// Attach gives an object a value under a comparable key, unless it has one there, and returns the
// one that it has. The value must not be nil.
func (friends) Attach(o *Object, key, value any) any {
	for {
		newest := o.attachments.Load()
		if known := newest.find(key); known != nil {
			return known
		}
		if o.attachments.CompareAndSwap(newest, &attachment{key, value, newest}) {
			return value
		}
	}
}

// Attached returns the value that an object has under a key, or nil.
func (friends) Attached(o *Object, key any) any { return o.attachments.Load().find(key) }
