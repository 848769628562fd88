package launcher

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

// processesWithEnv returns the live processes that were started with an environment entry of that
// prefix. They have inherited it from the process with the ID ancestor, so no older one is looked at.
func processesWithEnv(prefix string, ancestor int, started time.Time) (found []Orphan) {
	// A process may fork and exit between the listing and the look at it, so this goes on
	// until a listing has nothing new. The bound is for a machine that never stops forking.
	const listings = 8
	seen := map[int]bool{}
	for range listings {
		before := len(seen)
		for _, pid := range processesSince(ancestor, started) {
			if !seen[pid] && bytes.Contains(environmentOf(pid), []byte(prefix)) {
				program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)) // It may have ended just now.
				found = append(found, Orphan{pid, program})
			}
			seen[pid] = true
		}
		if len(found) > 0 || len(seen) == before {
			break
		}
	}
	return found
}

// processesSince lists at least the processes that are younger than one that was started
// at some time. Listing all would add noticeably to a short run, in which IDs count up
// and cannot come full circle.
func processesSince(first int, started time.Time) (pids []int) {
	const fewIDs = 1000
	newest := newestPID()
	if time.Since(started) > time.Second || newest < first || newest > first+fewIDs {
		return allProcesses()
	}
	for pid := first + 1; pid <= newest; pid++ {
		// No signal is sent. Most of the IDs are those of threads, for which this fails too.
		if !errors.Is(syscall.Tgkill(pid, pid, 0), syscall.ESRCH) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func allProcesses() (pids []int) {
	folder, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer folder.Close()                //nolint:errcheck // It is only read.
	names, _ := folder.Readdirnames(-1) // After an error, the names so far are the best there is.
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// newestPID returns the ID that was given out last, or 0.
func newestPID() int {
	line, _ := os.ReadFile("/proc/loadavg")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(line[bytes.LastIndexByte(line, ' ')+1:])))
	return pid
}

// environmentOf returns nothing for a process that has ended or is another user's.
func environmentOf(pid int) []byte {
	// In the middle of exec a process has no environment yet.
	const attempts = 200
	for range attempts {
		environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		if err != nil || len(environment) > 0 {
			return environment
		}
		if !isInExec(pid) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return environment
}

// isInExec reports whether a process has memory but no code, which exec records last.
func isInExec(pid int) bool {
	// These count from the field after the name, which may hold anything.
	const memorySize, endOfCode = 20, 24
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
	return len(fields) > endOfCode && string(fields[memorySize]) != "0" && string(fields[endOfCode]) == "0"
}
