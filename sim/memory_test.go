package sim_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestBuffersHoldTheirData(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a, b := r.bufferOf(counting(8)), r.elsewhere().bufferOf(make([]byte, 8))
	r.ok(r.EnqueueMemBufferWrite(r.queue, a, false, 1, []byte{11}, nil, nil))
	r.ok(r.EnqueueMemBufferFill(r.queue, a, []byte{8, 9}, 4, 4, nil, nil))
	r.ok(r.EnqueueMemBufferCopy(r.queue, a, b, 1, 2, 5, nil, nil))
	assert.Equal(t, []byte{0, 11, 2, 3, 8, 9, 8, 9}, r.contents(a))
	assert.Equal(t, []byte{0, 0, 11, 2, 3, 8, 9, 0}, got(r.Sim.ReadMem(b)))

	for _, offset := range []int{5, -1, math.MaxInt} {
		assert.Equal(t, ur.ErrInvalidSize, r.EnqueueMemBufferRead(r.queue, a, true, offset, make([]byte, 4), nil, nil))
	}
}

func TestASubBufferOutlivesItsParent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	host := counting(8)
	parent := got(r.MemBufferCreate(r.context, ur.MemFlagReadOnly|ur.MemFlagUseHostPointer, 8, &ur.BufferProperties{Host: ur.PtrTo(host)}))
	partition := func(of ur.Mem, flags ur.MemFlags, origin, size int) (ur.Mem, error) {
		return r.MemBufferPartition(of, flags, ur.BufferCreateTypeRegion, &ur.BufferRegion{Origin: origin, Size: size})
	}
	_, err := partition(parent, ur.MemFlagReadWrite, 0, 4)
	assert.Equal(t, ur.ErrInvalidValue, err)
	_, err = partition(parent, 0, 6, 4)
	assert.Equal(t, ur.ErrInvalidBufferSize, err)
	sub := got(partition(parent, 0, 4, 2))
	_, err = partition(sub, 0, 0, 1)
	assert.Equal(t, ur.ErrInvalidMemObject, err)

	r.ok(r.MemRelease(parent))
	r.ok(r.EnqueueMemBufferFill(r.queue, sub, []byte{9}, 0, 2, nil, nil))
	r.ok(r.MemRelease(sub))
	r.ok(r.QueueFinish(r.queue))
	assert.Equal(t, []byte{0, 1, 2, 3, 9, 9, 6, 7}, host)
}

type placed struct {
	origin     ur.RectOffset
	row, slice int
	data       []byte
}

func drawPlace(t *rapid.T, region ur.RectRegion, fill func(int) []byte) placed {
	small := func() int { return rapid.IntRange(0, 2).Draw(t, "small") }
	p := placed{origin: ur.RectOffset{X: small(), Y: small(), Z: small()}, row: region.Width + small()}
	p.slice = p.row * (region.Height + small())
	p.data = fill(p.index(region.Width, region.Height-1, region.Depth-1))
	return p
}

func (p placed) index(x, y, z int) int {
	return (p.origin.Z+z)*p.slice + (p.origin.Y+y)*p.row + p.origin.X + x
}

func TestRectanglesMatchAByteByByteCopy(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		r := rigOn(t, urmock.Open())
		size := rapid.IntRange(1, 3)
		region := ur.RectRegion{Width: size.Draw(t, "width"), Height: size.Draw(t, "height"), Depth: size.Draw(t, "depth")}
		src, dst := drawPlace(t, region, counting), drawPlace(t, region, func(n int) []byte { return repeated(255, n) })
		from, written, copied, read := r.bufferOf(src.data), r.bufferOf(dst.data), r.bufferOf(dst.data), repeated(255, len(dst.data))
		for i := range region.Width * region.Height * region.Depth {
			x, y, z := i%region.Width, i/region.Width%region.Height, i/region.Width/region.Height
			dst.data[dst.index(x, y, z)] = src.data[src.index(x, y, z)]
		}

		r.ok(r.EnqueueMemBufferWriteRect(r.queue, written, false, dst.origin, src.origin, region, dst.row, dst.slice, src.row, src.slice, ur.PtrTo(src.data), nil, nil))
		r.ok(r.EnqueueMemBufferCopyRect(r.queue, from, copied, src.origin, dst.origin, region, src.row, src.slice, dst.row, dst.slice, nil, nil))
		r.ok(r.EnqueueMemBufferReadRect(r.queue, from, true, src.origin, dst.origin, region, src.row, src.slice, dst.row, dst.slice, ur.PtrTo(read), nil, nil))
		assert.Equal(t, [][]byte{dst.data, dst.data, dst.data}, [][]byte{r.contents(written), r.contents(copied), read})

		src.origin.X++
		assert.Equal(t, ur.ErrInvalidSize, r.EnqueueMemBufferCopyRect(r.queue, from, copied, src.origin, dst.origin, region, src.row, src.slice, dst.row, dst.slice, nil, nil))
		r.ok(r.Close())
	})
}

func TestMapping(t *testing.T) {
	t.Parallel()
	r := newRig(t, readsEarly)
	buffer := r.bufferOf(counting(8))
	mapped := got(r.EnqueueMemBufferMap(r.queue, buffer, false, ur.MapFlagRead|ur.MapFlagWrite, 2, 2, nil, nil))
	bytes := ur.Slice[byte](mapped, 2)
	assert.NotEqual(t, []byte{2, 3}, bytes, "the map has yet to run")
	r.ok(r.QueueFinish(r.queue))
	assert.Equal(t, []byte{2, 3}, bytes)
	bytes[1] = 33
	r.ok(r.EnqueueMemUnmap(r.queue, buffer, mapped, nil, nil))
	assert.Equal(t, ur.ErrInvalidValue, r.EnqueueMemUnmap(r.queue, buffer, mapped, nil, nil))

	mapped = got(r.EnqueueMemBufferMap(r.queue, buffer, true, ur.MapFlagRead, 0, 8, nil, nil))
	ur.Slice[byte](mapped, 1)[0] = 99
	r.ok(r.EnqueueMemUnmap(r.queue, buffer, mapped, nil, nil))
	assert.Equal(t, []byte{0, 1, 2, 33, 4, 5, 6, 7}, r.contents(buffer))

	host := counting(8)
	inPlace := own(r, r.MemRelease, got(r.MemBufferCreate(r.context, ur.MemFlagUseHostPointer, 8, &ur.BufferProperties{Host: ur.PtrTo(host)})))
	mapped = got(r.EnqueueMemBufferMap(r.queue, inPlace, true, ur.MapFlagWrite, 4, 4, nil, nil))
	assert.Equal(t, ur.PtrTo(host[4:]).Addr(), mapped.Addr())
}

func TestUSMInTwoDimensions(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	memory, host := r.deviceMemory(8), make([]byte, 6)
	r.fill(r.queue, memory, 0, 8)
	r.ok(r.EnqueueUSMFill2D(r.queue, memory, 4, []byte{1, 2}, 3, 2, nil, nil))
	r.ok(r.EnqueueUSMPrefetch(r.queue, memory, 8, 0, nil, nil))
	r.ok(r.EnqueueUSMAdvise(r.queue, memory, 8, 0, nil))
	r.ok(r.EnqueueUSMMemcpy2D(r.queue, true, ur.PtrTo(host), 3, memory, 4, 3, 2, nil, nil))
	assert.Equal(t, []byte{1, 2, 1, 0, 2, 1, 2, 0}, r.download(memory, 8))
	assert.Equal(t, []byte{1, 2, 1, 2, 1, 2}, host)

	assert.Equal(t, ur.ErrInvalidSize, r.EnqueueUSMFill2D(r.queue, memory, 8, []byte{1}, 1, 2, nil, nil))
	assert.Equal(t, ur.ErrInvalidSize, r.EnqueueUSMPrefetch(r.queue, memory, 9, 0, nil, nil))
}

func TestTheLastRowNeedsNoPadding(t *testing.T) {
	t.Parallel()
	const pitch, width = 16, 4
	r := newRig(t)
	for height := 1; height <= 3; height++ {
		size := pitch*(height-1) + width
		from, to, back := r.sharedMemory(size), r.deviceMemory(size), make([]byte, width*height)
		r.ok(r.EnqueueUSMFill2D(r.queue, from, pitch, []byte{7}, width, height, nil, nil))
		r.ok(r.EnqueueUSMMemcpy2D(r.queue, false, to, pitch, from, pitch, width, height, nil, nil))
		r.ok(r.EnqueueUSMMemcpy2D(r.queue, true, ur.PtrTo(back), width, to, pitch, width, height, nil, nil))
		assert.Equal(t, repeated(7, width*height), back)

		assert.Equal(t, ur.ErrInvalidSize, r.EnqueueUSMMemcpy2D(r.queue, true, to, pitch, from, pitch, width+1, height, nil, nil))
	}
}

func TestPointersAreDescribed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	memory := r.deviceMemory(64)
	inside := memory.Add(16)
	assert.Equal(t, ur.USMTypeDevice, got(info.Get(r, r.context, info.USMAllocType.At(inside))))
	assert.Equal(t, memory.Addr(), got(info.Get(r, r.context, info.USMAllocBasePtr.At(inside))))
	assert.Equal(t, 64, got(info.Get(r, r.context, info.USMAllocSize.At(inside))))
	assert.Equal(t, r.device, got(info.Get(r, r.context, info.USMAllocDevice.At(inside))))
	assert.Equal(t, ur.USMTypeUnknown, got(info.Get(r, r.context, info.USMAllocType.At(ur.PtrTo(counting(1))))))
	assert.Equal(t, ur.USMTypeUnknown, got(info.Get(r, r.newContext(), info.USMAllocType.At(inside))))
	location, ok := r.Sim.Locate(inside)
	assert.True(t, ok)
	assert.Equal(t, "usm#1+16", location.String())
	assert.Panics(t, func() { ur.Slice[byte](memory, 1) })

	aligned := own(r, r.free, got(r.USMHostAlloc(r.context, &ur.USMDesc{Align: 4096}, 0, 1)))
	assert.Zero(t, aligned.Addr()%4096)
}

func TestFreeingWaitsForTheCommandsThatUseTheMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	result, table := r.sharedMemory(1), r.sharedMemory(8)
	follow := r.kernelOf(kernel.New("follow", func(it *kernel.Item, args struct {
		Table  kernel.Global[uint64]
		Result kernel.Global[byte]
	},
	) {
		args.Result.Store(0, kernel.At[byte](it, args.Table.Load(0)).Load(0))
	}), table, result)
	for value, gated := range []bool{false, true} {
		hidden := got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 1))
		ur.Slice[uint64](table, 1)[0] = hidden.Addr()
		r.fill(r.queue, hidden, byte(value), 1)
		gate := r.userEvent()
		if !gated {
			r.ok(r.Sim.CompleteEvent(gate))
		}
		e := r.launch(r.queue, follow, 1, gate)
		r.ok(r.free(hidden))
		if gated {
			r.ok(r.Sim.CompleteEvent(gate))
			r.ok(r.wait(e))
		}
		assert.EqualValues(t, value, ur.Slice[byte](result, 1)[0])
	}
}

func TestDeviceMemoryRunsOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithProfile(profile.Single(profile.Set(info.DeviceGlobalMemSize, 1000), profile.Set(info.DeviceMaxMemAllocSize, 800))))
	_, err := r.USMDeviceAlloc(r.context, r.device, nil, 0, 801)
	assert.Equal(t, ur.ErrInvalidUSMSize, err)
	_, err = r.USMHostAlloc(r.context, nil, 0, -1)
	assert.Equal(t, ur.ErrInvalidUSMSize, err)
	_, err = r.MemBufferCreate(r.context, 0, 801, nil)
	assert.Equal(t, ur.ErrInvalidBufferSize, err)

	buffer := got(r.MemBufferCreate(r.context, 0, 600, nil))
	_, err = r.USMDeviceAlloc(r.context, r.device, nil, 0, 401)
	assert.Equal(t, ur.ErrOutOfDeviceMemory, err)
	r.ok(r.EnqueueMemBufferFill(r.queue, buffer, []byte{0}, 0, 600, nil, nil))
	r.ok(r.MemRelease(buffer))
	r.deviceMemory(800)
	r.deviceMemory(200)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAHugeAllocationCostsOnlyItsTouchedPages(t *testing.T) {
	before := liveHeap()
	r := newRig(t, urmock.WithProfile(profile.H100()))
	far := r.deviceMemory(16 << 30).Add(15 << 30)
	r.fill(r.queue, far, 7, 4096)
	assert.Equal(t, repeated(7, 4096), r.download(far, 4096))
	assert.Less(t, liveHeap()-before, int64(8<<20))
}

func TestMemoryStaysFlatOverManyCommands(t *testing.T) {
	for _, flags := range []ur.QueueFlags{0, outOfOrder} {
		r := newRig(t)
		q, memory := r.newQueue(flags), r.deviceMemory(1)
		k, last := r.kernelOf(increment, memory), r.fill(q, memory, 0, 1)
		r.ok(r.EventRetain(last))
		launch := func() {
			for range 10_000 {
				before := []ur.Event{last}
				require.NoError(t, r.EnqueueKernelLaunch(q, k, nil, []int{1}, nil, nil, before, &last))
				require.NoError(t, r.EventRelease(before[0]))
			}
		}
		launch()
		before := liveHeap()
		launch()
		assert.Less(t, liveHeap()-before, int64(256<<10))
		r.ok(r.EventRelease(last))
	}
}

func TestDeadObjectsKeepNoHostMemory(t *testing.T) {
	const size = 4 << 20
	r := newRig(t)
	buffer := r.bufferOf(make([]byte, size))
	before := liveHeap()
	for range 40 {
		r.event(func(e *ur.Event) error {
			return r.EnqueueMemBufferRead(r.queue, buffer, true, 0, make([]byte, size), nil, e)
		})
		r.ok(r.free(got(r.USMHostAlloc(r.context, nil, 0, size))))
		r.ok(r.MemRelease(got(r.MemBufferCreate(r.context, ur.MemFlagUseHostPointer, size, &ur.BufferProperties{Host: ur.PtrTo(make([]byte, size))}))))
	}
	assert.Less(t, liveHeap()-before, int64(12*size))
}

func TestNegativeSizesAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithLevel(urmock.Off, "out-of-bounds"), urmock.WithSchedule(sim.Eager()))
	memory, buffer, none := r.deviceMemory(64), r.bufferOf(counting(64)), ur.RectOffset{}
	for _, n := range []int{-1, math.MinInt, math.MaxInt} {
		assert.Error(t, r.EnqueueUSMMemcpy(r.queue, true, memory, memory, n, nil, nil))
		assert.Error(t, r.EnqueueUSMMemcpy2D(r.queue, true, memory, 8, memory, 8, 8, n, nil, nil))
		assert.Error(t, r.EnqueueMemBufferCopy(r.queue, buffer, buffer, 0, 0, n, nil, nil))
		for _, region := range []ur.RectRegion{{Width: n, Height: 1, Depth: 1}, {Width: 1, Height: n, Depth: 1}, {Width: 2, Height: 2, Depth: n}} {
			assert.Error(t, r.EnqueueMemBufferCopyRect(r.queue, buffer, buffer, none, none, region, 0, 0, 0, 0, nil, nil))
		}
		_, err := r.EnqueueMemBufferMap(r.queue, buffer, true, 0, 0, n, nil, nil)
		assert.Error(t, err)
	}
}
