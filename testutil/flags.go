package testutil

import (
	"flag"
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
)

// The flags of a test binary that imports this package.
const (
	faultFlag    = "urmock.fault"
	scheduleFlag = "urmock.schedule"
	shardFlag    = "urmock.shard"
	updateFlag   = "urmock.update"
)

func init() {
	// A program's own flags are left alone, and a second copy of this package, under
	// another import path, shares those of the first.
	if !testing.Testing() || flag.Lookup(faultFlag) != nil {
		return
	}
	flag.String(faultFlag, "", "make fault sweeps run only the case `ENTRY:N:ERROR`")
	flag.String(scheduleFlag, "", "make explorations run only this `schedule`")
	flag.String(shardFlag, "", "run only part `I/N` of each fault sweep and exploration")
	flag.Bool(updateFlag, false, "rewrite golden call logs")
}

func flagValue(name string) string {
	if f := flag.Lookup(name); f != nil {
		return f.Value.String()
	}
	return ""
}

// rerunCommand returns the shell command that runs only t, with one flag set.
func rerunCommand(t TB, name, value string) string {
	pkg := "."
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasSuffix(build.Path, ".test") && build.Main.Path != "" {
		pkg = strings.TrimSuffix(build.Path, ".test")
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	return fmt.Sprintf("go test %s -run '%s' -%s=%s", pkg, strings.ReplaceAll(pattern, "'", `\x27`), name, value)
}
