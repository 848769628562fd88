package squares

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func check(t *testing.T, forgetful bool) {
	values := []int32{1, 2, 3, 4}
	if err := Squares(values, forgetful); err != nil || !slices.Equal(values, []int32{1, 4, 9, 16}) {
		t.Fatal(values, err)
	}
}

func TestTidy(t *testing.T)      { check(t, false) }
func TestForgetful(t *testing.T) { check(t, true) }

// A loop that calls nothing is stopped only by a signal, and the collector must stop it.
func TestPreempted(t *testing.T) {
	check(t, false)
	var spinning, done atomic.Bool
	go func() {
		for spinning.Store(true); !done.Load(); {
		}
	}()
	for !spinning.Load() {
		runtime.Gosched()
	}
	runtime.GC()
	done.Store(true)
}
