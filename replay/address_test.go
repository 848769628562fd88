package replay_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// driverAt hands out device memory from base on and, like a real driver, reuses the
// address that was freed last. Its launches count in the last word of host memory.
func driverAt(base uint64) urmock.NewBackend {
	return func(table *handles.Table, report func(finding.Finding)) ur.API {
		rest, next := dummy.New(table, report), ur.PtrAt(base)
		var spare []ur.Ptr
		var host []uint64
		return ur.Handler(func(call ur.Params) error {
			switch p := call.(type) {
			case *ur.USMDeviceAllocParams:
				if last := len(spare) - 1; last >= 0 {
					p.Mem, spare = spare[last], spare[:last]
				} else {
					p.Mem, next = next, next.Add(2*p.Size)
				}
			case *ur.USMHostAllocParams:
				host = make([]uint64, p.Size/8)
				p.Mem = ur.PtrTo(host)
			case *ur.USMFreeParams:
				spare = append(spare, p.Mem)
			case *ur.EnqueueKernelLaunchParams:
				host[len(host)-1]++
			default:
				return call.Call(rest)
			}
			return nil
		})
	}
}

func (s session) onDevice() ur.Ptr { return must(s.USMDeviceAlloc(s.context, s.device, nil, 0, 64)) }

func (s session) send(data []byte) {
	check(s.EnqueueMemBufferWrite(s.queue, s.buffer(0), true, 0, data, nil, nil))
}

func TestNumbersAreNotTakenForAddresses(t *testing.T) {
	var lookalike uint64
	program := func(m *urmock.Mock) {
		s := open(m)
		var last ur.Ptr
		for range 40 {
			last = s.onDevice()
		}
		s.send(ur.Bytes(slices.Repeat([]float32{2}, 8)))
		check(s.KernelSetArgValue(s.kernel(), 0, nil, ur.BytesOf([2]float32{2, 2})))
		check(s.KernelSetArgValue(s.kernel(), 0, nil, ur.BytesOf([2]int32{256, 192})))
		s.send(ur.BytesOf(lookalike))
		lookalike = last.Addr()
	}
	path := record(t, driverAt(1<<50), program)
	lookalike = 0
	assert.Empty(t, play(path, program))

	// The number is now an address in every replay, and none in the recording.
	number := lookalike
	path = record(t, driverAt(1<<50), program)
	lookalike = number
	assert.Empty(t, play(path, program))
}

func TestDanglingPointersAreNoDifference(t *testing.T) {
	program := func(m *urmock.Mock) {
		s := open(m)
		table, chase := ur.Slice[uint64](must(s.USMHostAlloc(s.context, nil, 0, 24)), 3), s.kernel()
		launch := func() {
			check(s.KernelSetArgValue(chase, 0, nil, ur.Bytes(table)))
			check(s.EnqueueKernelLaunch(s.queue, chase, []int{0}, []int{1}, nil, nil, nil, nil))
		}
		first, second := s.onDevice(), s.onDevice()
		table[0], table[1] = first.Addr(), second.Add(8).Addr()
		launch()
		check(s.USMFree(s.context, second))
		launch()
		check(s.USMFree(s.context, first))
		s.onDevice()
		launch()
		launch()
		assert.Equal(t, uint64(4), table[2])
	}
	path := record(t, driverAt(1<<50), program)
	assert.Empty(t, play(path, program))
	assert.Equal(t, string(must(os.ReadFile(path))), string(must(os.ReadFile(record(t, driverAt(1<<51), program)))))
}

func TestAnotherPointerIsADifference(t *testing.T) {
	sending := func(offset int) func(*urmock.Mock) {
		return func(m *urmock.Mock) {
			s := open(m)
			s.send(ur.BytesOf(s.onDevice().Add(offset).Addr()))
		}
	}
	path := record(t, driverAt(1<<50), sending(8))
	assert.Empty(t, play(path, sending(8)))
	assert.Contains(t, play(path, sending(16)), "the data in Src differs from the recorded in where its pointers point")
}
