package newcomer

import (
	"os"
	"testing"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/urmock"
)

func TestNative(t *testing.T) {
	m := urmock.New(t)
	launches := m.On.EnqueueKernelLaunch.Record()
	if err := native.Command(m, os.Getenv("HABITS"), "overrun").Run(); err != nil {
		t.Fatal(err)
	}
	if len(launches.Calls()) != 1 || len(m.Claim(finding.OutOfBounds)) != 1 {
		t.Error("want one launch, with an overrun")
	}
}
