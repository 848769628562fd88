package fileio_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/support/fileio"
)

func TestAFileIsReadUpToTheLimit(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "new", "folder", "four")
	require.NoError(t, fileio.Write(name, []byte("1234")))
	data, err := fileio.ReadRegular(name, 4)
	require.NoError(t, err)
	assert.Equal(t, "1234", string(data))
	_, err = fileio.Read(name, 3)
	assert.EqualError(t, err, name+" is over the limit of 3 bytes")
}

func TestAFileWithoutAnEndIsRefused(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("There is no /dev/zero.")
	}
	_, err := fileio.Read("/dev/zero", 100)
	require.EqualError(t, err, "/dev/zero is over the limit of 100 bytes")
	_, err = fileio.ReadRegular("/dev/zero", 100)
	assert.EqualError(t, err, "/dev/zero is not an ordinary file")
}

func TestCreateKeepsWhatWasWrittenBeforeAnError(t *testing.T) {
	t.Parallel()
	name, failure := filepath.Join(t.TempDir(), "new", "file"), errors.New("no more")
	err := fileio.Create(name, func(w io.Writer) error {
		_, err := io.WriteString(w, "start")
		return errors.Join(err, failure)
	})
	require.ErrorIs(t, err, failure)
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, "start", string(data))
}
