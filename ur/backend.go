package ur

// Unimplemented answers every call with [ErrUnsupportedFeature]. Embed it to
// implement a part of [API].
type Unimplemented struct{}

// Handler is an [API] that gives every call to one function.
type Handler func(Params) error

// Validated returns an API that makes the specification's parameter checks and
// hands the calls that pass them to next, which may be an [Explainer].
func Validated(next API) API {
	explainer, _ := next.(Explainer)
	return &validated{next, Extensions(next), explainer}
}

type validated struct {
	next       API
	extensions ExtensionAPI
	// explainer is next, or nil.
	explainer Explainer
}

var (
	_ API = Unimplemented{}
	_ API = Handler(nil)
)
