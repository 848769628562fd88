package hsa_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/fronts/hsa"
	"github.com/urmock/urmock/internal/front/backendtest"
	"github.com/urmock/urmock/urmock"
)

func TestInitFailsOnABackEndWithoutExtensions(t *testing.T) {
	t.Parallel()
	h := hsa.New(urmock.New(t, backendtest.WithoutExtensions()))
	assert.Error(t, h.Init())
	assert.ErrorIs(t, h.IterateAgents(func(hsa.Agent) error { return nil }), hsa.ErrNotInitialized)
}
