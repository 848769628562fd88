package trace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
)

// Advice is the one command on a queue that takes no wait list.
func TestAdviceIsACommandLikeAnyOther(t *testing.T) {
	t.Parallel()
	advise := func(d *device) (done ur.Event) {
		check(d.EnqueueUSMAdvise(d.inOrder, d.c, 64, ur.USMAdviceFlagDefault, &done))
		return done
	}
	throughAdvice := traceOn(t, func(d *device) {
		d.fill(d.inOrder, d.a, 64)
		d.wait(advise(d))
		d.copy(d.b, d.a, 64)
	})
	direct := traceOn(t, func(d *device) {
		filled := d.fill(d.inOrder, d.a, 64)
		advise(d)
		d.copy(d.b, d.a, 64, filled)
	})
	withoutAdvice := traceOn(t, func(d *device) { d.copy(d.b, d.a, 64, d.fill(d.inOrder, d.a, 64)) })

	assert.Empty(t, reasons(t, direct, throughAdvice), "the advice follows the fill, so waiting for it orders the copy")
	assert.NotEmpty(t, reasons(t, direct, withoutAdvice))
}
