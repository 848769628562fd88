// Package backendtest gives the fronts' tests back ends that cannot serve them in full.
package backendtest

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// WithoutExtensions is a working back end that has only UR's entry points, as a real driver does.
func WithoutExtensions() urmock.Option {
	return urmock.WithBackend(func(table *handles.Table, report func(finding.Finding)) ur.API {
		return struct{ ur.API }{ur.Validated(sim.New(sim.Config{Handles: table, Report: report}))}
	})
}

// Limited returns each such back end by name.
func Limited() map[string]urmock.Option {
	return map[string]urmock.Option{
		"dummy":              urmock.WithDummy(),
		"without extensions": WithoutExtensions(),
		"unimplemented":      urmock.WithBackend(func(*handles.Table, func(finding.Finding)) ur.API { return ur.Unimplemented{} }),
	}
}
