package launcher

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/fileio"
)

// Sending a SYCL runtime whose loader is not known through an adapter of its own.
//
// The library learns that it does not know a loader only while that loader is taking it for its
// one adapter, and then it is too late to choose another. Nor can the launcher tell beforehand
// which runtimes a script will start. So each runtime first loads the scout, which asks the
// launcher. The launcher tries the runtime's libraries in a probe, a process of its own that only
// lists the platforms, and keeps the outcome in the user's cache.

// Detour is a SYCL runtime that reached the mock through its own adapter, because its loader is not known.
type Detour struct {
	// Runtime is the path of its library.
	Runtime string       `json:"runtime"`
	Via     runtimes.Via `json:"via"`
}

// String says, in one line, what happened and what differs.
func (d Detour) String() string {
	return fmt.Sprintf("the UR loader of %s is not known, so it runs as with --via %s: %s", d.Runtime, d.Via, d.Via.Differences())
}

// ways holds the way that was chosen for each state of a runtime. See [launch.chooseWay].
type ways struct {
	mu     sync.Mutex
	chosen map[string]runtimes.Via
}

// offerScout makes the scout available to the processes of the run, until withdraw is called.
// Without it an unknown loader is refused, with advice, so a failure here ends nothing.
func (l *launch) offerScout() (withdraw func()) {
	if l.Via != "" {
		return func() {}
	}
	scout, err := extractScout(l.Library)
	if err != nil {
		return func() {}
	}
	l.scout = descriptorPath(scout)
	return func() { _ = scout.Close() }
}

// guide answers the scout of a process.
func (l *launch) guide(ctx context.Context, conn *wire.Conn, pid int) {
	around, err := wire.ReceiveSurroundings(conn)
	if err != nil || l.scout == "" {
		return
	}
	_ = conn.SetDeadline(time.Time{})
	folder := fmt.Sprintf("/proc/%d/cwd", pid)
	runtime, ok := runtimes.FindUndecided(around.Modules, around.Env, l.loadAs)
	if !ok {
		return
	}
	via, isNew := l.chooseWay(ctx, runtime, folder, runtimes.Ways(l.Profile))
	if via == runtimes.ViaUR {
		return
	}
	l.noteDetour(Detour{runtime.Library, via}, isNew)
	_ = wire.SendSettings(conn, via.Settings(around.Env, l.Profile, l.ForceGPU)) // The process may have ended.
}

func (l *launch) noteDetour(d Detour, isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.verdict.Detours, d) {
		l.verdict.Detours = append(l.verdict.Detours, d)
	}
	if isNew && l.Detoured != nil {
		l.Detoured(d)
	}
}

// chooseWay returns the first of some ways by which a runtime finds a platform, and whether it
// had not been asked before. If none works it returns the direct way, whose refusal says why.
// Folder is that of the runtime's process, from which relative paths start.
func (l *launch) chooseWay(ctx context.Context, runtime runtimes.Runtime, folder string, candidates []runtimes.Via) (via runtimes.Via, isNew bool) {
	files := append([]string{l.Library}, runtime.Modules...)
	state := digest(fmt.Sprint(candidates, runtime.Circumstances(), describeFiles(folder, append(files, linkerCache))))
	l.ways.mu.Lock()
	defer l.ways.mu.Unlock()
	if known, ok := l.ways.chosen[state]; ok {
		return known, false
	}
	via = rememberedWay(strings.Join(files, "\n"), state, func() (runtimes.Via, bool) {
		first := slices.IndexFunc(candidates, func(via runtimes.Via) bool { return l.probe(ctx, runtime, folder, via) })
		return candidates[max(first, 0)], first >= 0 && ctx.Err() == nil
	})
	if l.ways.chosen == nil {
		l.ways.chosen = map[string]runtimes.Via{}
	}
	l.ways.chosen[state] = via
	return via, true
}

// linkerCache changes when the system gains or loses a library, such as one that an adapter needs.
const linkerCache = "/etc/ld.so.cache"

// describeFiles returns what changes when any of some files does.
func describeFiles(folder string, names []string) (description []string) {
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = folder + "/" + name
		}
		if file, err := os.Stat(name); err == nil {
			description = append(description, fmt.Sprint(file.Size(), file.ModTime().UnixNano()))
		}
	}
	return description
}

// rememberedWay returns the way that the user's cache has for a key in some state, and otherwise
// what find returns. A cache that cannot be used only costs a probe in each run.
func rememberedWay(key, state string, find func() (via runtimes.Via, certain bool)) runtimes.Via {
	name, err := inCache("ways", key)
	if err != nil {
		via, _ := find()
		return via
	}
	text, _ := os.ReadFile(name)
	rest, isCurrent := strings.CutPrefix(string(text), state+" ")
	// Another run may be in the middle of writing it.
	if via, err := runtimes.ParseVia(rest); isCurrent && err == nil && via != "" {
		return via
	}
	via, certain := find()
	if certain {
		_ = fileio.Write(name, []byte(state+" "+string(via)))
	}
	return via
}

// probe reports whether a runtime finds the default machine by one way.
func (l *launch) probe(ctx context.Context, runtime runtimes.Runtime, folder string, via runtimes.Via) bool {
	// The scout ends the process before the shell starts.
	cmd := exec.Command("/bin/sh", "-c", "exit 1")
	cmd.Dir = folder
	cmd.Env = append(runtime.Circumstances(),
		"LD_PRELOAD="+l.scout,
		wire.ProbeVariable+"="+runtimes.PlatformLister+"\n"+strings.Join(runtime.Modules, "\n"),
	)
	verdict, err := Run(ctx, cmd, Config{Library: l.Library, Via: via, Timeout: time.Minute})
	return err == nil && verdict.ProgramStatus == 0 && len(verdict.Processes) > 0
}
