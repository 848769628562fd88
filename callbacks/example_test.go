package callbacks_test

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/callbacks"
)

// The mock of an API with one entry point, as a generator would write it.

type doubleParams struct{ In, Out []int }

func (p *doubleParams) Call(backend func([]int) []int) error {
	p.Out = backend(p.In)
	return nil
}

func double(in []int) (out []int) {
	for _, n := range in {
		out = append(out, 2*n)
	}
	return out
}

type mock struct {
	onDouble callbacks.Point[*doubleParams]
	hub      callbacks.Hub
}

func (m *mock) Double(in []int) ([]int, error) {
	if callbacks.Bypass(&m.onDouble) {
		return double(in), nil
	}
	ticket := callbacks.Enter(callbacks.As[any](&m.onDouble))
	p := &doubleParams{In: in}
	err := callbacks.Run(&m.hub, ticket, p, double, 0)
	return p.Out, err
}

func Example() {
	var m mock
	m.onDouble.Before(func(p *doubleParams) error {
		p.In = append(p.In, 10)
		return nil
	})
	m.onDouble.FailNth(2, errors.New("out of twos"))
	calls := m.onDouble.Record()

	fmt.Println(m.Double([]int{1}))
	fmt.Println(m.Double([]int{2}))
	fmt.Println(m.onDouble.Count(), calls.Calls()[0].In)
	// Output:
	// [2 20] <nil>
	// [] out of twos
	// 2 [1 10]
}
