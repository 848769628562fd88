package testutil

import (
	"github.com/stretchr/testify/mock"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/testutil/internal/signature"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Delegate has a testify mock answer the given entry points, until the hook is
// removed. Each is known to it by the name and the arguments of its [ur.API] method.
//
// An expectation returns what the method does, or only an error. If it has no
// Return, or returns [callbacks.ErrPass], the back end answers the call. To use a
// [Matcher] m as an argument, write mock.MatchedBy(m.Matches).
func Delegate(m *urmock.Mock, to *mock.Mock, first ur.Function, more ...ur.Function) *callbacks.Hook {
	return m.On.Any(append([]ur.Function{first}, more...)...).Replace(func(p ur.Params) error {
		results := to.MethodCalled(signature.Of(p.Function()).Name, signature.Arguments(p)...)
		if len(results) == 0 {
			return callbacks.ErrPass
		}
		return signature.Answer(p, results)
	})
}
