package launch

import "bytes"

// Equal reports whether a kernel would see no difference between two arguments.
func (a *Arg) Equal(b *Arg) bool {
	return a.Kind == b.Kind && a.Address == b.Address && bytes.Equal(a.Bytes, b.Bytes) &&
		a.View == b.View && a.Owner == b.Owner && a.ReadOnly == b.ReadOnly && a.WriteOnly == b.WriteOnly &&
		a.Size == b.Size && a.Image == b.Image && a.Sampler == b.Sampler
}
