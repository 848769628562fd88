package ur

import (
	"errors"
	"fmt"
	"strings"
)

// Because returns an error that wraps v and says why it came about.
//
//go:noinline
func (v Result) Because(format string, args ...any) error {
	return &refusal{v, fmt.Sprintf(format, args...)}
}

type refusal struct {
	code   Result
	reason string
}

func (r *refusal) Error() string { return r.code.Error() + ": " + r.reason }
func (r *refusal) Unwrap() error { return r.code }

// Explainer is a back end that keeps the reasons for errors, as for AdapterGetLastError.
// Behind [Validated], its callers get the plain [Result] of an error from
// [Result.Because], so they can still compare with ==.
type Explainer interface {
	// Explain is told of each call that fails. The reason may be empty.
	Explain(f Function, code Result, reason string)
}

// refuse returns the error for a call that meets one of the specification's conditions.
// Inlined, it would swell every method.
//
//go:noinline
func (v *validated) refuse(f Function, code Result, condition string) error {
	if v.explainer != nil {
		v.explainer.Explain(f, code, "the specification refuses a call with "+condition)
	}
	return code
}

// outcome returns what the caller gets for the back end's err.
func (v *validated) outcome(f Function, err error) error {
	if err == nil {
		return nil
	}
	return v.explain(f, err)
}

func (v *validated) explain(f Function, err error) error {
	if v.explainer == nil {
		return err
	}
	code := ResultOf(err)
	reason := strings.TrimLeft(strings.TrimPrefix(err.Error(), code.Error()), ":\n ")
	if r, ok := errors.AsType[*refusal](err); ok {
		reason, err = r.reason, code
	}
	v.explainer.Explain(f, code, reason)
	return err
}
