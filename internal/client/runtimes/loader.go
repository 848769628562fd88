package runtimes

import (
	"strings"

	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// AdaptToLoader prepares a mock for a UR loader that is starting.
//
// A loader with only one library passes calls straight on, so that library may list an adapter for
// each backend. Otherwise it takes one adapter from each library, and loses the rest or lists them
// as null. The machine then serves all its platforms from one.
func AdaptToLoader(mock *urmock.Mock, getenv func(string) string) {
	libraries, intercept := getenv(forceLoadVariable), getenv("UR_ENABLE_LOADER_INTERCEPT")
	if libraries == "" || strings.Contains(libraries, ",") || intercept != "" && intercept != "0" {
		friend.Of(mock.Sim).ShareAdapters(func(ur.Backend) ur.Backend { return ur.BackendUnknown })
	}
}
