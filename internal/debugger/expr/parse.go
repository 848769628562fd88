// Package expr evaluates and prints the expressions of C that a debugger takes. They have no side
// effects. As in gdb, a@n is the array of n elements that starts at a.
package expr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urmock/urmock/internal/support/lazy"
)

// maxLength limits the text of an expression, and with that how deeply it nests.
const maxLength = 4096

// Expr is an expression that has been parsed.
type Expr struct {
	text string
	root *node
}

// String returns the text.
func (e *Expr) String() string { return e.text }

// form says what a node is. Each comment gives its text and its operands.
type form uint8

const (
	constant    form = iota
	name             // the name
	unary            // the operator; one
	binary           // the operator; two
	conditional      // three
	index            // the array and the index
	member           // the name; the struct
	call             // the function's name; the arguments
	method           // the method's name; the object and the arguments
	cast             // the type; one
	sizeOfType       // the type
)

type node struct {
	form     form
	text     string
	operands []*node
	value    Value // of a constant
}

var token = lazy.Regexp(`^(?:(?:\.?\d)(?:[eEpP][-+]|[\w.])*|(?:::)?[\pL_$][\pL\d_$]*(?:::[\pL_][\pL\d_]*)*|'(?:\\.[^']*|[^'\\])'|` +
	`->|<<|>>|[<>=!]=|&&|\|\||[-+*/%&|^~!<>?:()\[\].,@=])`)

type parser struct {
	tokens []string
	// err is the first error. The parser then sees no more tokens.
	err error
}

// Parse reads an expression.
func Parse(text string) (*Expr, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxLength {
		return nil, fmt.Errorf("the expression is over the limit of %d bytes", maxLength)
	}
	var p parser
	for rest := text; rest != ""; {
		next := token().FindString(rest)
		if next == "" {
			return nil, fmt.Errorf("the expression cannot be read from %q on", rest)
		}
		p.tokens, rest = append(p.tokens, next), strings.TrimSpace(rest[len(next):])
	}
	root := p.conditional()
	if len(p.tokens) > 0 {
		p.unexpected("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Expr{text, root}, nil
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err, p.tokens = err, nil
	}
}

func (p *parser) unexpected(wanted string) {
	switch p.peek(0) {
	case "":
		p.fail(fmt.Errorf("the expression ends where it needs %s", wanted))
	case "=":
		p.fail(errors.New("the debugger changes no value; to compare, write =="))
	default:
		p.fail(fmt.Errorf("the expression has %q where it needs %s", p.peek(0), wanted))
	}
}

func (p *parser) peek(i int) string {
	if i >= len(p.tokens) {
		return ""
	}
	return p.tokens[i]
}

func (p *parser) next() string {
	first := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return first
}

func (p *parser) accept(text string) bool {
	found := p.peek(0) == text
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(fmt.Sprintf("%q", text))
	}
}

func (p *parser) conditional() *node {
	n := p.binary(1)
	if !p.accept("?") {
		return n
	}
	yes := p.conditional()
	p.expect(":")
	return &node{form: conditional, operands: []*node{n, yes, p.conditional()}}
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "@": 9, "+": 10, "-": 10, "*": 11, "/": 11, "%": 11,
}

func (p *parser) binary(least int) *node {
	n := p.unary()
	for precedence[p.peek(0)] >= least {
		op := p.next()
		n = &node{form: binary, text: op, operands: []*node{n, p.binary(precedence[op] + 1)}}
	}
	return n
}

func (p *parser) unary() *node {
	switch op := p.peek(0); op {
	case "-", "+", "!", "~", "*", "&":
		p.next()
		return &node{form: unary, text: op, operands: []*node{p.unary()}}
	case "sizeof":
		p.next()
		if t := p.typeName(); t != "" {
			return &node{form: sizeOfType, text: t}
		}
		return &node{form: unary, text: op, operands: []*node{p.unary()}}
	}
	if t := p.typeName(); t != "" {
		return &node{form: cast, text: t, operands: []*node{p.unary()}}
	}
	return p.postfix(p.primary())
}

func isName(token string) bool {
	return token != "" && !isLiteral(token) && precedence[token] == 0 && (len(token) > 2 || !strings.ContainsAny(token, "~!?:()[].,=>"))
}

func isLiteral(token string) bool {
	return token != "" && token != "." && strings.IndexByte("0123456789.'", token[0]) >= 0
}

// typeName takes a type in brackets, or returns "". A single word is a type if it is a built-in
// one, or if an operand follows the bracket.
func (p *parser) typeName() string {
	if p.peek(0) != "(" || !isName(p.peek(1)) || p.peek(1) == "sizeof" {
		return ""
	}
	end := 1
	for isName(p.peek(end)) {
		end++
	}
	for p.peek(end) == "*" {
		end++
	}
	after := p.peek(end + 1)
	if p.peek(end) != ")" || end == 2 && builtInType(p.peek(1)) == nil && !isName(after) && !isLiteral(after) && after != "(" {
		return ""
	}
	text := strings.Join(p.tokens[1:end], " ")
	p.tokens = p.tokens[end+1:]
	return text
}

func (p *parser) primary() *node {
	switch first := p.peek(0); {
	case p.accept("("):
		n := p.conditional()
		p.expect(")")
		return n
	case isLiteral(first):
		value, err := literal(p.next())
		if err != nil {
			p.fail(err)
		}
		return &node{form: constant, value: value}
	case isName(first):
		p.next()
		if p.accept("(") {
			return &node{form: call, text: first, operands: p.arguments()}
		}
		return &node{form: name, text: first}
	}
	p.unexpected("a value")
	return nil
}

func (p *parser) arguments() (list []*node) {
	for p.err == nil && !p.accept(")") {
		if len(list) > 0 {
			p.expect(",")
		}
		list = append(list, p.conditional())
	}
	return list
}

func (p *parser) postfix(n *node) *node {
	for {
		switch op := p.peek(0); op {
		case "[":
			p.next()
			n = &node{form: index, operands: []*node{n, p.conditional()}}
			p.expect("]")
		case ".", "->":
			p.next()
			if !isName(p.peek(0)) {
				p.unexpected("the name of a member")
			}
			n = &node{form: member, text: p.next(), operands: []*node{n}}
			if p.accept("(") {
				n.form, n.operands = method, append(n.operands, p.arguments()...)
			}
		default:
			return n
		}
	}
}
