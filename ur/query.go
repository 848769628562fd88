package ur

import (
	"fmt"

	"github.com/urmock/urmock/handles"
)

// Property is a value of an enum that names what a query asks, such as [DeviceInfo].
type Property interface {
	fmt.Stringer
	// Width returns the size in bytes of the answer or, if that is an array or a
	// string, of each element. An unknown property counts as an array of bytes.
	Width() (size int, isArray bool)
}

// Query is the question in a call that follows the size protocol.
type Query struct {
	Function Function
	Object   handles.Handle
	Property Property

	// The further arguments, for the entry points that have them.
	Device Device
	Ptr    Ptr
	Size   int
	Image  ImageMemNativeHandle
}

// QueryParams is the parameters of any query.
type QueryParams interface {
	Params
	Query() Query
	// Answer gives value as the answer, by the size protocol.
	Answer(value []byte) error
}

// PutAnswer is the size protocol. It returns the size of value and, unless dst is
// nil, copies value there. If dst is too short it writes nothing and fails.
func PutAnswer(dst, value []byte) (int, error) {
	if dst != nil && len(dst) < len(value) {
		return 0, ErrInvalidSize
	}
	copy(dst, value)
	return len(value), nil
}

func answer(dst []byte, size *int, value []byte) (err error) {
	*size, err = PutAnswer(dst, value)
	return err
}
