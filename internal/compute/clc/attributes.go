package clc

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"text/scanner"
)

// kernelAttributes returns the attributes of each kernel in a preprocessed source, as
// they are written there. SPIR-V does not keep their order, nor the sign of a type.
func kernelAttributes(source []byte) map[string]string {
	tokens := newLexer(source)
	declared := map[string][]string{}
	var d declaration
	for token := tokens.next(); token != scanner.EOF; token = tokens.next() {
		switch token {
		case scanner.Ident:
			d.word(tokens)
		case '(':
			if d.name == "" {
				d.name = d.lastWord
			}
			tokens.skipGroup()
		case '{', ';':
			if token == '{' {
				tokens.skipGroup()
			}
			// A prototype and the definition may repeat an attribute.
			for _, attribute := range d.attributes {
				if d.isKernel && !slices.Contains(declared[d.name], attribute) {
					declared[d.name] = append(declared[d.name], attribute)
				}
			}
			d = declaration{}
		}
	}
	joined := make(map[string]string, len(declared))
	for name, attributes := range declared {
		joined[name] = strings.Join(attributes, " ")
	}
	return joined
}

// declaration is what has been read of one at file scope.
type declaration struct {
	isKernel       bool
	name, lastWord string
	attributes     []string
}

func (d *declaration) word(tokens *lexer) {
	switch word := tokens.TokenText(); word {
	case "kernel", "__kernel":
		d.isKernel = true
	case "__attribute__", "__attribute":
		d.attributes = append(d.attributes, tokens.attributeList()...)
	default:
		d.lastWord = word
	}
}

// lexer splits C into tokens. Go's are alike enough to find words and brackets.
type lexer struct {
	scanner.Scanner
	source []byte
}

func newLexer(source []byte) *lexer {
	l := &lexer{source: source}
	l.Init(bytes.NewReader(source))
	l.Mode = scanner.ScanIdents | scanner.ScanChars | scanner.ScanStrings
	l.Error = func(*scanner.Scanner, string) {} // C has escapes that Go lacks.
	return l
}

// next skips the lines that the preprocessor leaves: pragmas and line markers.
func (l *lexer) next() rune {
	token := l.Scan()
	for ; token == '#'; token = l.Scan() {
		for c := l.Next(); c != '\n' && c != scanner.EOF; {
			c = l.Next()
		}
	}
	return token
}

// skipGroup reads to the bracket that closes the one just read.
func (l *lexer) skipGroup() {
	for depth := 1; depth > 0; {
		switch l.next() {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		case scanner.EOF:
			return
		}
	}
}

// attributeList reads "((A, B(…)))" and returns the text of each attribute.
func (l *lexer) attributeList() (attributes []string) {
	for range 2 {
		if l.next() != '(' {
			return nil
		}
	}
	for start := l.Pos().Offset; ; {
		switch token := l.next(); token {
		case '(':
			l.skipGroup()
		case ',', ')':
			if attribute := compact(string(l.source[start:l.Offset])); attribute != "" {
				attributes = append(attributes, attribute)
			}
			if token == ')' {
				l.next()
				return attributes
			}
			start = l.Pos().Offset
		case scanner.EOF:
			return nil
		}
	}
}

// compact leaves white space only between words, as drivers do.
func compact(attribute string) string {
	return regexp.MustCompile(` ?([(),]) ?`).ReplaceAllString(strings.Join(strings.Fields(attribute), " "), "$1")
}
