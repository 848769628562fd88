package testutil_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/urmock/urmock/examples/minisycl"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// onMinisycl makes a body in which some goroutines share a queue and a kernel.
func onMinisycl(goroutines int32) func(*urmock.Mock) error {
	image := &minisycl.Image{IL: []byte("image")}
	work := func(q *minisycl.Queue, step int32) error {
		in, inErr := minisycl.NewBuffer(q, []int32{1})
		out, outErr := minisycl.NewBuffer(q, []int32{0})
		add, addErr := q.Kernel(image, "add")
		if err := errors.Join(inErr, outErr, addErr); err != nil {
			return err
		}
		if err := q.Launch(add, 1, out.Writes(), in.Reads(), minisycl.Value(step)); err != nil {
			return err
		}
		got, err := out.Read()
		if err == nil && !slices.Equal(got, []int32{1 + step}) {
			return fmt.Errorf("1 + %d gave %v", step, got)
		}
		return err
	}
	return func(m *urmock.Mock) error {
		r, err := minisycl.Open(m)
		if err != nil {
			return err
		}
		q, err := r.NewQueue(minisycl.AnyDevice)
		if err != nil {
			return errors.Join(err, r.Close())
		}
		errs := make(chan error)
		for step := range goroutines {
			go func() { errs <- work(q, step) }()
		}
		for range goroutines {
			err = errors.Join(err, <-errs)
		}
		return errors.Join(err, r.Close())
	}
}

func TestMinisyclPassesEverySweep(t *testing.T) {
	mock := testutil.WithMock(kernels)
	for _, goroutines := range []int32{1, 3} {
		body := onMinisycl(goroutines)
		testutil.SweepFaults(t, body, mock)
		testutil.SweepFaults(t, body, mock, testutil.IncludeReleases(), testutil.Inject(ur.ErrDeviceLost, ur.ErrOutOfHostMemory))
		testutil.ExploreSchedules(t, body, mock, testutil.Runs(20))
	}
}
