// Package itt describes the annotations that instrumented kernels make as they
// run: the device side of Intel's Instrumentation and Tracing Technology.
//
// Annotations are on when a program's one-byte specialization constant
// [SpecConstantID] is not zero, and cost nothing otherwise. Go kernels make
// them by themselves. SPIR-V makes them if it was built with
// -fsycl-instrument-device-code.
package itt

// SpecConstantID is the specialization constant that turns annotations on.
const SpecConstantID = 0xFF747469

// Subscriber receives a launch's events, one at a time and in the same order on
// every run. It is called while the kernel runs, so it must not wait for the
// device.
type Subscriber func(Event)

// Kind says what happened.
type Kind string

// The kinds of event. All of a group's Barrier events come before any of the
// matching Resume events.
const (
	Start         Kind = "wi_start"         // a work-item begins
	Finish        Kind = "wi_finish"        // it is about to return
	Barrier       Kind = "wg_barrier"       // it reaches a barrier or a collective
	Resume        Kind = "wi_resume"        // it goes on after one
	SyncAcquired  Kind = "sync_acquired"    // it has taken a lock of the kernel's own
	SyncReleasing Kind = "sync_releasing"   // it is about to give one up
	LocalRange    Kind = "wg_local_range"   // it names a range of local memory
	AtomicStart   Kind = "atomic_op_start"  // it is about to make an atomic access
	AtomicFinish  Kind = "atomic_op_finish" // it has made one
)

// AtomicOp is the kind of an atomic access.
type AtomicOp uint32

// The kinds of atomic access.
const (
	Load AtomicOp = iota
	Store
	Update
)

// Order is the memory order of an atomic access. Instrumented SPIR-V reports
// sequential consistency as Relaxed.
type Order uint32

// The memory orders.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcquireRelease
)

// Event is one annotation. Fields that do not apply to its kind are zero.
type Event struct {
	Kind   Kind
	Kernel string
	// Group is the work-group's id, and Item the work-item's global linear id.
	Group [3]uint64
	Item  uint64
	// Size is the group's size for Start, and the range's for LocalRange.
	Size uint64
	// Object and Offset say which memory an atomic, sync or range event is
	// about. Object is a name such as "usm#3".
	Object string
	Offset uint64
	Op     AtomicOp
	Order  Order
}
