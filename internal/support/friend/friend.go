// Package friend lets urmock's packages call methods of each other's public types without
// making those methods public.
//
// The owner puts such methods on an unexported type T, and embeds an [Access] to it in the
// public type. Only [Of] can take it out again, and no other module can import Of.
//
//	count, oldest := friend.Of(machine).Pending(10)
package friend

// Access holds the value that has an owner's internal methods. Embed it under an unexported
// alias, so that it adds nothing to the owner's API.
type Access[T any] struct{ methods T }

// Grant returns the Access for an owner to embed.
func Grant[T any](methods T) Access[T] { return Access[T]{methods} }

func (a *Access[T]) open() T { return a.methods }

// Of returns the internal methods of an owner.
func Of[T any](owner interface{ open() T }) T { return owner.open() }

// State is an [Access] for an owner whose zero value must work. It holds the owner's state, and
// [Of] returns a pointer to that.
type State[T any] struct{ state T }

func (s *State[T]) open() *T { return &s.state }
