//go:build unix

package heldfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/support/heldfile"
)

// takenOver returns a file with one line in it, whose descriptor is now that of the file at theirs.
func takenOver(t *testing.T) (file *heldfile.File, fd int, ours, theirs string) {
	t.Helper()
	ours, theirs = filepath.Join(t.TempDir(), "ours"), filepath.Join(t.TempDir(), "theirs")
	file, err := heldfile.Open(ours, os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_TRUNC, 0o600)
	require.NoError(t, err)
	_, err = file.Write([]byte("one\n"))
	require.NoError(t, err)
	fd, err = file.Descriptor()
	require.NoError(t, err)
	other, err := os.Create(theirs)
	require.NoError(t, err)
	require.NoError(t, unix.Dup2(int(other.Fd()), fd))
	require.NoError(t, other.Close())
	return file, fd, ours, theirs
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestWritingGoesOnAfterTheDescriptorIsTaken(t *testing.T) {
	file, fd, ours, theirs := takenOver(t)
	_, err := file.Write([]byte("two\n"))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	assert.Equal(t, "one\ntwo\n", contents(t, ours))
	assert.Empty(t, contents(t, theirs))
	assert.NoError(t, unix.Close(fd))
}

func TestAnotherFileAtThePathIsLeftAlone(t *testing.T) {
	file, fd, ours, theirs := takenOver(t)
	require.NoError(t, os.Rename(theirs, ours))
	_, err := file.Write([]byte("two\n"))
	require.ErrorIs(t, err, heldfile.ErrReplaced)
	require.NoError(t, file.Close())
	assert.Empty(t, contents(t, ours))
	assert.NoError(t, unix.Close(fd))
}
