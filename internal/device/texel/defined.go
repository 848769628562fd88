package texel

// Channels is what a kernel takes an image's channels for.
type Channels uint8

// The kinds of channel.
const (
	RawChannels Channels = iota // bytes, which suit every type
	FloatChannels
	SignedChannels
	UnsignedChannels
	IntegerChannels // of either sign
)

func (c Channels) String() string {
	return [...]string{"bytes", "floats", "signed integers", "unsigned integers", "integers"}[c]
}

// Channels returns what kernels must take channels of the type for.
func (t Type) Channels() Channels {
	switch {
	case t.IsSigned():
		return SignedChannels
	case t.IsUnsigned():
		return UnsignedChannels
	}
	return FloatChannels
}

// Suits reports whether it is defined to read or write channels of a type as c.
func (c Channels) Suits(t Type) bool {
	return c == RawChannels || c == t.Channels() || c == IntegerChannels && !t.IsFloat()
}

// Misfit says why the result of sampling channels of a type is undefined, or returns "" if it is
// defined. The caller sets byIndex if the coordinates are integers.
func (s Sampler) Misfit(t Type, byIndex bool) string {
	switch {
	case byIndex && s.Normalized:
		return "the sampler takes normalized coordinates, and these are integers"
	case byIndex && s.Filter == Linear:
		return "a linear filter needs floating-point coordinates, and these are integers"
	case s.Addressing >= AddressRepeat && !s.Normalized:
		return "a sampler that repeats needs normalized coordinates"
	case s.Filter == Linear && !t.IsFloat():
		return "a linear filter cannot blend integer channels"
	}
	return ""
}
