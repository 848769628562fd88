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

// Verbatim returns the format that stores a colour of count integers, each of some bytes, just as
// they are. It returns f unless they fill a texel of f exactly and are not its own channels. That
// is how a kernel writes a struct to a bindless image: the compiler turns it into unsigned integers.
func (f Format) Verbatim(c Channels, count, size int) Format {
	isOwn := c.Suits(f.Type) && count == len(channels[f.Order])
	isNumberForFloat := c == SignedChannels && (f.Type == Float || f.Type == HalfFloat)
	if c == FloatChannels || count*size != f.Size() || isOwn || isNumberForFloat {
		return f
	}
	first := SignedInt8
	if c == UnsignedChannels {
		first = UnsignedInt8
	}
	return Format{Order: [...]Order{R, RG, RGB, RGBA}[count-1], Type: first + Type(size/2)}
}

// Misfit says why the result of sampling channels of a type is undefined, or returns "" if it is
// defined. The caller sets byIndex if the coordinates are integers.
func (s Sampler) Misfit(t Type, byIndex bool) string {
	switch {
	case byIndex && s.Normalized:
		return "the sampler takes normalized coordinates, and these are integers"
	case byIndex && s.Filter == Linear:
		return "a linear filter needs floating-point coordinates, and these are integers"
	case s.Addressing.Repeats() && !s.Normalized:
		return "a sampler that repeats needs normalized coordinates"
	case s.Filter == Linear && !t.IsFloat() && !s.BlendsIntegers:
		return "a linear filter cannot blend integer channels"
	}
	return ""
}
