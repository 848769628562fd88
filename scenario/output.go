package scenario

import (
	"bytes"
	"fmt"
	"sync/atomic"
)

// maxOutput is the most that a scenario's commands, programs and kernels may print together.
// testscript keeps all of it, several times over, for its log.
const maxOutput = 64 << 20

// outputQuota counts what a scenario has printed. It is safe for concurrent use.
type outputQuota struct {
	limit   int64
	printed atomic.Int64
}

func (q *outputQuota) take(size int) error {
	q.printed.Add(int64(size))
	return q.check()
}

func (q *outputQuota) check() error {
	if q.printed.Load() > q.limit {
		return fmt.Errorf("a scenario's commands may print up to %d MiB together", q.limit>>20)
	}
	return nil
}

// output collects what a program prints, and stops the program when the quota is used up.
type output struct {
	quota *outputQuota
	stop  func()
	text  bytes.Buffer
}

func (o *output) Write(text []byte) (int, error) {
	if err := o.quota.take(len(text)); err != nil {
		go o.stop() // It may wait for this write.
		return 0, err
	}
	return o.text.Write(text)
}
