package runtimes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/ur"
)

func TestBlameGoesByAFindingsObjectsAndNotItsMessage(t *testing.T) {
	t.Parallel()
	isRuntimes := func(message string, objects ...string) bool {
		f := finding.Finding{Kind: finding.Leak, Message: message, Objects: objects}
		return runtimes.Aftermath{Failed: ur.FunctionEnqueueKernelLaunch, CalledBySYCL: true, Findings: []finding.Finding{f}}.IsRuntimesDoing()
	}
	assert.False(t, isRuntimes("any words", "queue#1", "usm#1"), "a program frees its own USM")
	assert.False(t, isRuntimes("any words", "virtual-mem#1"))
	assert.True(t, isRuntimes("usm#1", "mem#1"), "the runtime releases buffers")
	assert.True(t, isRuntimes("any words", "usm-pool#1"))
}

func TestAFailedAllocationIsTheRuntimesOnlyIfItLeaksJustItsCode(t *testing.T) {
	t.Parallel()
	isRuntimes := func(kind finding.Kind, objects ...string) bool {
		a := runtimes.Aftermath{Failed: ur.FunctionUSMDeviceAlloc, CalledBySYCL: true}
		for _, o := range objects {
			a.Findings = append(a.Findings, finding.Finding{Kind: kind, Objects: []string{o}})
		}
		return a.IsRuntimesDoing()
	}
	assert.True(t, isRuntimes(finding.Leak, "program#1", "kernel#1"))
	assert.False(t, isRuntimes(finding.Leak, "kernel#1", "mem#1"))
	assert.False(t, isRuntimes(finding.OutOfBounds, "kernel#1"))
	assert.False(t, isRuntimes(finding.Leak), "a crash with no finding")
}
