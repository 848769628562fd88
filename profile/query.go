package profile

import (
	"slices"
	"sync"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

var deviceQueries = sync.OnceValue(func() []info.Description { return queriesOf(ur.FunctionDeviceGetInfo) })

func queriesOf(function ur.Function) []info.Description {
	return slices.DeleteFunc(info.All(), func(d info.Description) bool { return d.Query.Function != function })
}
