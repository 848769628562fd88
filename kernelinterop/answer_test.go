package kernelinterop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestALaterAnswerOutranksTheFixtureUntilItIsRemoved(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b bench) {
		answered, other := b.context(b.devices[0]), b.context(b.devices[0])
		answer := urmock.AnswerFor(b.Mock, answered, info.ContextNumDevices, 7)
		assert.EqualValues(t, 7, get(b, answered, info.ContextNumDevices))
		assert.EqualValues(t, 1, get(b, other, info.ContextNumDevices))
		answer.Remove()
		assert.EqualValues(t, 1, get(b, answered, info.ContextNumDevices))
	})
}

func TestAnEarlierAnswerOutranksTheFixtureUntilAReset(t *testing.T) {
	b := newBench(t, urmock.WithDummy())
	urmock.Answer(b.Mock, info.ContextNumDevices, 7)
	kernelinterop.Install(b.Mock)
	assert.EqualValues(t, 7, get(b, b.context(b.devices...), info.ContextNumDevices))

	b.Reset()
	kernelinterop.Install(b.Mock)
	assert.EqualValues(t, 2, get(b, b.context(b.devices...), info.ContextNumDevices))
}
