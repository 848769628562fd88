package testutil

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/watchdog"
	"github.com/urmock/urmock/testutil/internal/family"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// switcher parks each goroutine of a trial as it begins a call, and lets one go on
// at a time. When that one blocks, on a lock of its own for instance, another goes.
//
// Only a dump of all stacks shows that a goroutine is blocked. That is slow, so a
// switcher first chooses whether to switch at all, and only then looks for others.
type switcher struct {
	trial    *trial
	chooser  *chooser
	arrivals chan *turn
	stopped  chan struct{}

	// The rest belongs to the goroutine that runs loop.
	parked []*turn
	// current is the goroutine that ran last, and streak counts its turns in a row.
	current family.ID
	streak  int
	// first is the goroutine that made the first call. contended is set once another has made one.
	first     family.ID
	contended bool
	// births and members count the goroutines that had started, and those of the trial, at the
	// last call of settle.
	births  uint64
	members int
	// arguments holds the value of each kernel argument, as text.
	arguments map[argument]string
}

// turn is a call that waits to go on.
type turn struct {
	goroutine family.ID
	params    ur.Params
	site      handles.Site
	proceed   chan struct{}
}

// longestStreak keeps a goroutine that polls from starving the one it waits for.
const longestStreak = 256

// startSwitcher returns the function that lets every goroutine run freely again,
// and reports whether several made calls.
func startSwitcher(tr *trial, c *chooser) (stop func() bool) {
	s := &switcher{
		trial: tr, chooser: c, arrivals: make(chan *turn), stopped: make(chan struct{}),
		arguments: map[argument]string{},
	}
	var running sync.WaitGroup
	running.Go(s.loop)
	stop = sync.OnceValue(func() bool {
		close(s.stopped)
		running.Wait()
		return s.contended
	})
	tr.begin, tr.returned = s.park, func() { tr.concurrent = stop() }
	return stop
}

func (s *switcher) park(call *urmock.Traced) {
	t := &turn{family.Self(), call.Params, handles.Stack(), make(chan struct{})}
	select {
	case s.arrivals <- t:
		<-t.proceed
	case <-s.stopped:
	}
}

func (s *switcher) loop() {
	for !s.isStopped() {
		if len(s.parked) == 0 {
			select {
			case t := <-s.arrivals:
				s.admit(t)
			case <-s.stopped:
			}
		} else {
			s.release(s.next())
		}
	}
	for _, t := range s.parked {
		close(t.proceed)
	}
}

func (s *switcher) isStopped() bool {
	select {
	case <-s.stopped:
		return true
	default:
		return false
	}
}

func (s *switcher) admit(t *turn) {
	s.first = cmp.Or(s.first, t.goroutine)
	s.parked, s.contended = append(s.parked, t), s.contended || t.goroutine != s.first
}

// collect admits the calls that have arrived, and returns that of the current goroutine.
func (s *switcher) collect() *turn {
	for {
		select {
		case t := <-s.arrivals:
			s.admit(t)
		default:
			if i := slices.IndexFunc(s.parked, func(t *turn) bool { return t.goroutine == s.current }); i >= 0 {
				return s.parked[i]
			}
			return nil
		}
	}
}

// next chooses among the parked calls, of which there is at least one.
func (s *switcher) next() *turn {
	own := s.awaitCurrent()
	settled := own == nil || family.Births() != s.births || !s.contended && s.members > 1
	if settled {
		own = s.settle()
	}
	if own != nil && s.streak < longestStreak && !s.preempts(own) {
		return own
	}
	if !settled {
		s.settle()
	}
	others := s.others()
	s.streak = 0
	switch len(others) {
	case 0:
		return s.parked[0]
	case 1:
		return others[0]
	}
	return others[s.chooser.choose(len(others), 1, func(answer int) (string, handles.Site) {
		return fmt.Sprintf("go on with the goroutine that is about to call %v at", others[answer].params.Function()), others[answer].site
	})]
}

// others returns the parked calls of the other goroutines. The order goes round
// from the current one, so that each gets its turn.
func (s *switcher) others() []*turn {
	rank := s.trial.family.Join
	// The distance wraps around for the ranks below.
	distance := func(t *turn) uint { return uint(rank(t.goroutine) - rank(cmp.Or(s.current, s.trial.root))) }
	others := slices.DeleteFunc(slices.Clone(s.parked), func(t *turn) bool { return t.goroutine == s.current })
	slices.SortFunc(others, func(a, b *turn) int { return cmp.Compare(distance(a), distance(b)) })
	return others
}

func (s *switcher) preempts(t *turn) bool {
	return s.contended && s.chooser.choose(2, s.chooser.switchOdds, func(int) (string, handles.Site) {
		return fmt.Sprintf("switch to another goroutine just before %v at", t.params.Function()), t.site
	}) == 1
}

// awaitCurrent gives the current goroutine the moment that it usually needs to
// reach its next call.
func (s *switcher) awaitCurrent() *turn {
	const moment, mostYields = 100 * time.Microsecond, 1000
	start := time.Now()
	for range mostYields {
		if t := s.collect(); t != nil || time.Since(start) > moment {
			return t
		}
		runtime.Gosched()
	}
	return nil
}

// settle waits until no goroutine of the trial runs, and then calls collect. It stops waiting
// for one that spins or computes for long. The trial is then still valid, but may not replay.
func (s *switcher) settle() *turn {
	const quickLooks, mostLooks = 3, 200
	for look := range mostLooks {
		s.births = family.Births()
		members := s.trial.family.Members()
		s.members = len(members)
		if s.isStopped() || !slices.ContainsFunc(members, func(g family.Goroutine) bool { return !g.Blocked() && !g.Sleeping() }) {
			break
		}
		// A bubble's clock stands still while a goroutine waits for a mutex.
		if look < quickLooks || watchdog.InBubble() {
			runtime.Gosched()
		} else {
			time.Sleep(time.Millisecond)
		}
	}
	return s.collect()
}

func (s *switcher) release(t *turn) {
	s.parked = slices.DeleteFunc(s.parked, func(other *turn) bool { return other == t })
	s.current = t.goroutine
	s.streak++
	s.trial.family.Join(t.goroutine)
	s.checkArgument(t)
	close(t.proceed)
}

// argument names a kernel's argument.
type argument struct {
	kernel ur.Kernel
	index  uint32
}

// checkArgument reports a call that changes an argument while another goroutine is
// about to launch the kernel. The launch is parked, so nothing orders the two, and
// the value that it gets is a matter of chance.
func (s *switcher) checkArgument(t *turn) {
	arg, value := argumentOf(t.params)
	if arg.kernel == 0 || s.arguments[arg] == value {
		return
	}
	s.arguments[arg] = value
	for _, other := range s.parked {
		if launch, ok := other.params.(*ur.EnqueueKernelLaunchParams); ok && launch.Kernel == arg.kernel {
			message := misuse.Phrasef("%v changes argument %d of %v while another goroutine launches it", t.params.Function(), arg.index, arg.kernel)
			notes := misuse.At(misuse.At(nil, "the argument was set", t.site), "the kernel was launched", other.site)
			s.trial.mock.Report(message.Finding(finding.DataRace, notes))
		}
	}
}

func argumentOf(params ur.Params) (arg argument, value string) {
	switch p := params.(type) {
	case *ur.KernelSetArgValueParams:
		return argument{p.Kernel, p.ArgIndex}, string(p.ArgValue)
	case *ur.KernelSetArgLocalParams:
		return argument{p.Kernel, p.ArgIndex}, fmt.Sprint(p.ArgSize)
	case *ur.KernelSetArgPointerParams:
		return argument{p.Kernel, p.ArgIndex}, fmt.Sprint(p.ArgValue.Addr())
	case *ur.KernelSetArgMemObjParams:
		return argument{p.Kernel, p.ArgIndex}, p.ArgValue.String()
	case *ur.KernelSetArgSamplerParams:
		return argument{p.Kernel, p.ArgIndex}, p.ArgValue.String()
	}
	return argument{}, ""
}
