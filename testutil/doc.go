// Package testutil joins urmock to the tools that Go testers know, and adds two
// ways to run one test many times.
//
//   - A [Spy] is a mock that logs its calls. It has assertions in testify's style,
//     and [Suite] gives each test of a testify suite a fresh one.
//   - A [Matcher] serves those assertions, gomock and testify's mock package.
//     Package urgomock has gomock's EXPECT, and [Delegate] hands calls to testify.
//   - [CmpOptions] makes go-cmp diff calls and snapshots readably, and
//     [Assertions.Golden] compares the calls with a file.
//   - [SweepFaults] fails each call in turn.
//   - [ExploreSchedules] tries the orders of commands and goroutines.
//
// A test binary that imports the package has four more flags:
//
//	-urmock.fault=ENTRY:N:ERROR  sweeps run only this case
//	-urmock.schedule=S           explorations run only this schedule
//	-urmock.shard=I/N            both run only this part of their work
//	-urmock.update               golden call logs are rewritten
package testutil

import "github.com/urmock/urmock/urmock"

// TB is the part of [testing.TB] that sweeps and explorations use.
type TB interface {
	urmock.TB
	Name() string
}
