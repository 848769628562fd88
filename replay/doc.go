// Package replay records a program's calls on a real driver, and plays the answers
// back where there is none:
//
//	m := urmock.New(t, replay.Record(t, "testdata/saxpy.jsonl", library.Backend))
//	m := urmock.New(t, replay.From(t, "testdata/saxpy.jsonl"))
//
// A recording is a trace that also has the data read back, a digest of the data
// sent, and the callbacks. The program must make the same calls in the same order
// each time. The first that differs fails the test with a diff.
//
// Hooks work on top of both, and what they answer themselves is not recorded. See
// docs/traces.md.
package replay
