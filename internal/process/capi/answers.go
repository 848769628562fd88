package capi

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Answer makes value, which is as C lays it out, the answer to a query.
func (m *Mock) Answer(enum string, property uint32, object uintptr, value []byte) (ID, error) {
	d, err := queryNumbered(enum, property)
	if err != nil {
		return 0, err
	}
	switch width, isArray := d.Query.Property.Width(); {
	case !isArray && len(value) != width:
		return 0, fmt.Errorf("%v takes a value of %d bytes, not %d", d.Query.Property, width, len(value))
	case len(value)%width != 0:
		return 0, fmt.Errorf("%v takes elements of %d bytes, so not %d bytes in all", d.Query.Property, width, len(value))
	}
	value = slices.Clone(value)
	m.api.server.AnswerFromC(d.Query.Property, value)
	return m.answer(d.Query, object, value)
}

// AnswerText is [Mock.Answer] for a query's name, and a value as a trace spells it.
func (m *Mock) AnswerText(name string, object uintptr, text string) (ID, error) {
	d, err := queryNamed(name)
	if err != nil {
		return 0, err
	}
	if !gjson.Valid(text) {
		return 0, fmt.Errorf("the answer to %v is not JSON: %.80q", d.Query.Property, text)
	}
	value := reflect.New(d.Type).Elem()
	if err := calljson.NewDecoder(m.api.process.Mock.Handles).Value(value, gjson.Parse(text)); err != nil {
		return 0, fmt.Errorf("the answer to %v: %w", d.Query.Property, err)
	}
	return m.answer(d.Query, object, info.Encode(value.Interface()))
}

func (m *Mock) answer(query ur.Query, object uintptr, value []byte) (ID, error) {
	query.Object = m.api.handle(object)
	return m.add(&Item{undo: friend.Of(m.api.process.Mock).AnswerBytes(query, value).Remove}), nil
}
