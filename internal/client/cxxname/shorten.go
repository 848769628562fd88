// Package cxxname turns the names that a C++ compiler gives to kernels and functions into
// those that their author would use, and tells the author's code from that of SYCL's headers.
package cxxname

import (
	"strings"
)

// A name's template arguments are left out, the most deeply nested first, until it is no
// longer than readableLength.
const (
	readableLength = 80
	maxNesting     = 3
)

// elided stands for template arguments that were left out.
const elided = "<...>"

// Shorten returns a demangled name without what nobody writes: the parameters of enclosing
// functions, the call operators of lambdas, and inline and anonymous namespaces. A name that
// is not from C++ stays as it is.
//
// The compiler numbers the lambdas of a function that have the same parameters, so a lambda
// keeps both: "main::lambda(id<1>)#3". One inside a SYCL command group takes the group's
// number instead: "main::lambda#2".
func Shorten(name string) string {
	if !strings.Contains(name, "::") && !strings.HasSuffix(name, ">") {
		return name
	}
	short := shorten(name, maxNesting)
	for nesting := maxNesting - 1; nesting >= 0 && len(short) > readableLength; nesting-- {
		short = shorten(name, nesting)
	}
	return short
}

// IsComplete reports whether [Shorten] has kept all the template arguments of a name.
func IsComplete(short string) bool { return !strings.Contains(short, elided) }

// shorten keeps so many levels of template arguments.
func shorten(name string, nesting int) string {
	scopes := split(name, "::")
	var kept []string
	for i := 0; i < len(scopes); i++ {
		scope := scopes[i]
		params, number, isLambda := parseLambda(scope)
		switch {
		case isLambda && isCommandGroup(scopes[i+1:]):
			// The group's own lambdas are nearly always just one.
			if _, inner, _ := parseLambda(scopes[i+2]); inner != "1" {
				number += "." + inner
			}
			kept, i = append(kept, "lambda#"+number), i+2
		case isLambda:
			params = strings.NewReplacer("sycl::", "").Replace(shortenList(params, nesting))
			kept = append(kept, "lambda("+params+")#"+number)
		case isImplied(scope), strings.HasPrefix(scope, callOperator) && i > 0 && strings.HasPrefix(scopes[i-1], lambdaStart):
		default:
			kept = append(kept, shortenScope(scope, nesting))
		}
	}
	return strings.Join(kept, "::")
}

const (
	callOperator = "operator()"
	lambdaStart  = "{lambda("
)

// parseLambda takes apart a scope such as "{lambda(int, char)#2}".
func parseLambda(scope string) (params, number string, ok bool) {
	rest, isLambda := strings.CutPrefix(scope, lambdaStart)
	end := strings.LastIndex(rest, ")#")
	if !isLambda || end < 0 || !strings.HasSuffix(rest, "}") {
		return "", "", false
	}
	return rest[:end], rest[end+len(")#") : len(rest)-1], true
}

// isCommandGroup reports whether the scopes inside a lambda are its call with a sycl::handler,
// and then another lambda.
func isCommandGroup(inside []string) bool {
	if len(inside) < 2 || !strings.HasPrefix(inside[0], callOperator) || !strings.Contains(inside[0], "(sycl::_V1::handler&)") {
		return false
	}
	_, _, isLambda := parseLambda(inside[1])
	return isLambda
}

// isImplied reports whether a scope is a namespace that source code need not spell.
func isImplied(scope string) bool {
	return scope == "(anonymous namespace)" || scope == "_V1" || scope == "__1" || scope == "__cxx11"
}

// shortenScope shortens one part of a qualified name, such as "gemm<int>(int*) const".
func shortenScope(scope string, nesting int) string {
	if strings.HasPrefix(scope, callOperator) {
		// Its template arguments are deduced, from SYCL's types as a rule.
		return callOperator
	}
	start := strings.IndexAny(scope, "<([")
	if start < 0 || isOperator(scope) {
		// The parameters of a generic lambda are demangled as "auto:1&".
		if rest, isAuto := strings.CutPrefix(scope, "auto:"); isAuto {
			return "auto" + strings.TrimLeft(rest, "0123456789")
		}
		return scope
	}
	name, inner, rest := scope[:start], scope[start+1:], ""
	if end := closing(scope, start); end >= 0 {
		inner, rest = scope[start+1:end], scope[end+1:]
	}
	switch {
	case scope[start] == '<' && nesting == 0:
		return name + elided + shortenSuffix(rest)
	case scope[start] == '<':
		return name + "<" + shortenList(inner, nesting-1) + ">" + shortenSuffix(rest)
	case name == "":
		return rest // It is a number with a cast to its type.
	case scope[start] == '[' && !strings.HasPrefix(inner, "abi:"):
		return scope
	}
	return name
}

// shortenSuffix drops a function's parameters, and keeps a type's "const&".
func shortenSuffix(suffix string) string {
	if strings.HasPrefix(suffix, "(") {
		return ""
	}
	return suffix
}

func shortenList(list string, nesting int) string {
	items := split(list, ",")
	for i, item := range items {
		items[i] = shorten(strings.TrimSpace(item), nesting)
	}
	return strings.Join(items, ", ")
}

// isOperator reports whether a scope starts with an operator whose symbol holds a bracket.
func isOperator(scope string) bool {
	symbol, ok := strings.CutPrefix(scope, "operator")
	return ok && strings.IndexAny(symbol, "<>[-") == 0
}

// split cuts text at each separator that is outside all brackets. A name that brackets do not
// balance in, such as one with operator<, stays whole from there on.
func split(text, separator string) (parts []string) {
	start, depth := 0, 0
	for i := range len(text) {
		depth += bracket(text[i])
		if depth == 0 && i >= start && strings.HasPrefix(text[i:], separator) {
			parts, start = append(parts, text[start:i]), i+len(separator)
		}
	}
	return append(parts, text[start:])
}

// closing returns the index of the bracket that closes the one at start, or -1.
func closing(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		depth += bracket(text[i])
		if depth == 0 {
			return i
		}
	}
	return -1
}

// bracket returns how a character changes the depth of brackets.
func bracket(c byte) int {
	switch c {
	case '<', '(', '[', '{':
		return 1
	case '>', ')', ']', '}':
		return -1
	}
	return 0
}
