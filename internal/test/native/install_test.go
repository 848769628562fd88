//go:build native

package native_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/internal/support/version"
)

const release = "v0.7.3"

// shell runs scripts in a folder of its own.
type shell struct {
	t      *testing.T
	folder string
	env    []string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	source, err := filepath.Abs("../../..")
	require.NoError(t, err)
	s := &shell{t: t, folder: stableFolder(t)}
	s.env = []string{
		"SOURCE=" + source, "HABITS=" + compile(t, "habits.cpp", withLines),
		"GOCACHE=" + s.output("go env GOCACHE"), "XDG_CACHE_HOME=" + filepath.Join(s.folder, "cache"),
	}
	return s
}

// stableFolder returns an empty folder that has the same path in each run of a test. Go's
// cache goes by path, so in a temporary one every module would be compiled anew.
func stableFolder(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	folder := filepath.Join(cache, "urmock", "tests", t.Name())
	require.NoError(t, os.MkdirAll(folder, 0o777))
	unlock, err := lockedfile.MutexAt(folder + ".lock").Lock()
	require.NoError(t, err)
	t.Cleanup(unlock)
	remove := func() {
		// Go makes its modules read-only.
		assert.NoError(t, exec.Command("chmod", "-R", "u+w", folder).Run())
		assert.NoError(t, os.RemoveAll(folder))
	}
	remove()
	require.NoError(t, os.Mkdir(folder, 0o777))
	t.Cleanup(remove)
	return folder
}

func (s *shell) command(script string) *exec.Cmd {
	cmd := command(s.t, "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = s.folder, append(cmd.Env, s.env...)
	return cmd
}

func (s *shell) output(script string) string {
	s.t.Helper()
	return strings.TrimSpace(succeed(s.t, s.command(script)).stdout)
}

// publish commits the source as it is to the repository urmock.git, with the release's tag.
func (s *shell) publish() {
	s.t.Helper()
	s.env = append(s.env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ALLOW_PROTOCOL=file")
	s.output(`git init -q --bare urmock.git
		export GIT_DIR=$PWD/urmock.git GIT_WORK_TREE=$SOURCE
		git add -A && git -c user.name=test -c user.email= commit -q -m Release && git tag ` + release)
}

// findsTheOverrun does the main job with a command, and returns what that said first.
func (s *shell) findsTheOverrun(urmock string) string {
	s.t.Helper()
	r := execute(s.t, s.command(urmock+` run -- "$HABITS" name overrun`))
	assert.Equal(s.t, launcher.StatusFindings, r.status, r.stderr)
	assert.Equal(s.t, "urmock GPU\n", r.stdout)
	assert.Regexp(s.t, `enqueued at\n\s+\S*`+lineOf(s.t, "habits.cpp", "parallel_for<Overrun>"), r.stderr)
	return r.stderr
}

func TestInstallingFromACheckout(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.output(`GOBIN=$PWD go install -C "$SOURCE" -buildvcs=false ./cmd/urmock`)
	assert.Contains(t, s.output("./urmock --version"), "urmock version devel ")
	assert.Regexp(t, `^urmock run: building \S+, once\n`, s.findsTheOverrun("./urmock"))
	assert.NotContains(t, s.findsTheOverrun("./urmock"), "building")
	s.output("./urmock files --write prefix && rm -r cache")
	assert.NotContains(t, s.findsTheOverrun("prefix/bin/urmock"), "building")
}

func TestInstallingWithGo(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.publish()
	require.NoError(t, os.CopyFS(s.folder, os.DirFS("testdata/newcomer")))
	// All other modules come from the cache that this test was built from.
	s.env = append(s.env,
		"GOPROXY=file://"+s.output("go env GOMODCACHE")+"/cache/download", "GOSUMDB=off",
		"GOMODCACHE="+filepath.Join(s.folder, ".modules"), "GOFLAGS=-modcacherw -buildvcs=false", "GOPRIVATE="+version.Module,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+s.folder+"/urmock.git.insteadOf", "GIT_CONFIG_VALUE_0=https://"+version.Module,
		// Go's index takes a version's files never to change, and the release's do between runs.
		"GODEBUG=goindex=0",
	)

	s.output(`GOBIN=$PWD go install ` + version.Module + `/cmd/urmock@` + release)
	assert.Contains(t, s.output("./urmock --version"), "urmock version "+release+" ")
	assert.Contains(t, s.findsTheOverrun("./urmock"), "building")

	s.output(`go mod init newcomer && go get ` + version.Module + `/native@` + release)
	assert.Contains(t, s.output("go test -vet=off -v"), "--- PASS: TestNative")
	assert.Contains(t, s.output("go mod vendor && go test -vet=off -v"), "--- PASS: TestNative")
}

func TestInstallingFromTheArchive(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.publish()
	sum := s.output(`git clone -q urmock.git one && make -s -C one dist >&2 && cat one/dist/*.sha256`)
	again := s.output(`umask 077; git clone -q urmock.git 'and another' && make -s -C 'and another' dist >&2 && cat and*/dist/*.sha256`)
	assert.Equal(t, sum, again)
	assert.Contains(t, s.output(`go run -C one -trimpath -buildvcs=true ./cmd/urmock --version`), "urmock version "+release+" ")

	s.output(`(cd one/dist && sha256sum -c *.sha256)
		mkdir 'my tools' path && tar -C 'my tools' --strip-components=1 -xf one/dist/*.tar.gz
		rm -rf one 'and another' && ln -s '../my tools/bin/urmock' path/`)
	for _, urmock := range []string{`PATH= 'my tools/bin/urmock'`, `PATH=$PWD/path urmock`} {
		assert.Contains(t, s.output(urmock+" --version"), "urmock version "+release+" ")
		assert.NotContains(t, s.findsTheOverrun(urmock), "building")
		s.output(urmock + ` test 'my tools/share/doc/urmock/examples/scenarios'`)
	}
	for _, name := range []string{
		"bash-completion/completions/urmock", "fish/vendor_completions.d/urmock.fish", "zsh/site-functions/_urmock",
		"../include/urmock/gtest.hpp", "../lib/cmake/urmock/urmockConfig.cmake", "../lib/pkgconfig/urmock.pc", "urmock/python/pytest_urmock/plugin.py",
		"doc/urmock/docs/install.md", "doc/urmock/licenses/go/LICENSE", "doc/urmock/licenses/github.com/spf13/cobra/LICENSE.txt",
	} {
		assert.FileExists(t, filepath.Join(s.folder, "my tools", "share", name))
	}

	s.output(`go build -C "$SOURCE" -ldflags=` + version.LinkerFlag("v0.8.0") + ` -o "$PWD/my tools/bin/" ./cmd/urmock`)
	r := execute(t, s.command(`path/urmock run -- "$HABITS" name`))
	assert.Equal(t, 2, r.status)
	assert.Regexp(t, `liburmock.so is from another version of urmock: it is `+release+` .* but this is v0.8.0 `, r.stderr)
}
