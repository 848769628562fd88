package testutil_test

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// console stands in for a *testing.T, and prints what that would log.
type console struct{}

func (console) Cleanup(func())                      {}
func (console) Helper()                             {}
func (console) Name() string                        { return "TestExample" }
func (console) Logf(format string, args ...any)     { fmt.Printf(format+"\n", args...) }
func (c console) Errorf(format string, args ...any) { c.Logf(format, args...) }

// Three fills on an out-of-order queue may run in any order, and the body must work in each.
func ExampleExploreSchedules() {
	var t console
	testutil.ExploreSchedules(t, func(m *urmock.Mock) (err error) {
		queue := urmock.FixtureOn(m).NewQueue(ur.QueueFlagOutOfOrderExecModeEnable)

		data := make([]byte, 3)
		for i, letter := range []byte("abc") {
			err = errors.Join(err, m.EnqueueUSMFill(queue, ur.PtrTo(data[i:]), []byte{letter}, 1, nil, nil))
		}
		err = errors.Join(err, m.QueueFinish(queue))
		if string(data) != "abc" {
			err = errors.Join(err, fmt.Errorf("the fills wrote %q", data))
		}
		return err
	})
	// Output:
	// urmock: ran every order, in 7 runs
}
