package spirv_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
)

func TestAModuleCarriesItsSources(t *testing.T) {
	plain, err := spirv.Parse(fixture(t))
	require.NoError(t, err)
	files := []spirv.SourceFile{
		{Path: "empty.h"},
		{Path: "four.h", Text: "abcd"},
		{Path: "longer than one instruction.cl", Text: strings.Repeat("€", 200_000)},
	}
	module, err := spirv.Parse(spirv.WithSources(fixture(t), files...))
	require.NoError(t, err)
	assert.Equal(t, plain.Kernels[0].Language, module.Kernels[0].Language)

	v := module.Kernels[0].Function.Blocks[0].Terminator()
	for _, file := range files {
		text, carried := v.SourceText(file.Path)
		assert.True(t, carried && text == file.Text, file.Path)
	}
	_, carried := v.SourceText("other.cl")
	assert.False(t, carried)
}
