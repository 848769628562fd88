package urgomock_test

import (
	"fmt"
	"testing"

	"github.com/golang/mock/gomock"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/testutil/urgomock"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func Example() {
	t := new(testing.T) // In a test, this is its own.
	m := urgomock.New(t, gomock.NewController(t), urmock.New(t))
	gomock.InOrder(
		m.EXPECT().PlatformGet(gomock.Any()).Return(nil, ur.ErrDeviceLost),
		m.EXPECT().PlatformGet(testutil.OfKind(handles.Adapter)),
	)

	adapters, _ := m.AdapterGet()
	fmt.Println(m.PlatformGet(adapters[0]))
	fmt.Println(m.PlatformGet(adapters[0]))
	// Output:
	// [] UR_RESULT_ERROR_DEVICE_LOST
	// [platform#1] <nil>
}
