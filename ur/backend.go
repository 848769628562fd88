package ur

// Unimplemented answers every call with [ErrUnsupportedFeature]. Embed it to
// implement a part of [API].
type Unimplemented struct{}

// Handler is an [API] that gives every call to one function.
type Handler func(Params) error

// Validated returns an API that makes the specification's parameter checks and
// hands the calls that pass them to next.
func Validated(next API) API { return &validated{next} }

type validated struct{ next API }

var (
	_ API = Unimplemented{}
	_ API = Handler(nil)
)
