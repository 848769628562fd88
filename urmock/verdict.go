package urmock

import "github.com/urmock/urmock/finding"

// Reports returns the unclaimed findings as a test is told of them: races first, and with those
// that come of one missing wait folded together.
func (f friends) Reports() []finding.Finding {
	return f.mock.findings.policy.arrange(f.mock.Findings())
}

// Level returns what a kind of finding does.
func (f friends) Level(kind finding.Kind) Level { return f.mock.findings.policy.level(kind) }

// Running returns the native program whose machine answers the calls now, or nil.
func (f friends) Running() program { return f.mock.running() }

// Listen is [WithListener] for a mock that is being set up, and has had no call yet.
func (f friends) Listen(listen func(finding.Finding)) {
	f.mock.findings.policy.listeners = append(f.mock.findings.policy.listeners, listen)
}
