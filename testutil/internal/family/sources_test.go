package family

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyChannelsThatNoTimerFeedsStrandAGoroutine(t *testing.T) {
	const head = `package p
type job struct { done chan int; expired <-chan time.Time; either chan int; C chan int }
type other struct { either <-chan int }
var global, ticks = make(chan int), time.Tick(1)
func f(ctx context.Context, j *job, given chan int, oneWay <-chan int) {
	n, own := 1, make(chan int, 1); var later chan int; alias, deadline := j.done, time.After(1); a, b := two()
`
	stranded := func(statement string) bool {
		path := filepath.Join(t.TempDir(), "p.go")
		require.NoError(t, os.WriteFile(path, []byte(head+statement+"\n}"), 0o600))
		return new(Sources).Stranded(parse(fmt.Sprintf("goroutine 7 [select labels:{}]:\np.f()\n\t%s:7 +0x1d", path)))
	}
	for _, statement := range []string{
		"<-own", "_ = <-given", "<-later", "<-global", "<-j.done", "<-alias", "for range own {}", "anything() <- 1",
		"select {\ncase <-own:\n<-time.After(1)\ncase x := <-j.done:\ncase given <- 1:\n}",
	} {
		assert.True(t, stranded(statement), statement)
	}
	for _, statement := range []string{
		"<-time.After(1)", "<-deadline", "<-ctx.Done()", "<-timer.C", "<-j.expired", "<-j.either", "<-oneWay", "<-ticks", "<-b", "<-unknown",
		"for range ticks {}", "own <- <-deadline", "select {\ncase <-own:\ncase <-deadline:\n}", "<-own; time.AfterFunc(1, nil)",
		"{ own := deadline; <-own }", "n++", "<-own )", "<-x }\nvar x = y\nvar y = x\nfunc g() {",
	} {
		assert.False(t, stranded(statement), statement)
	}
}
