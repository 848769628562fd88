package clc

import "strings"

// SplitOptions splits a build's options at white space, as drivers do: double quotes keep text
// together and are dropped, and a backslash keeps a quote or a space. Any other
// backslash, and a single quote, may be part of a path or of C, and stays. It reports
// false if a quote is not closed.
func SplitOptions(text string) (words []string, ok bool) {
	var word []byte
	var quoted, started bool
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (text[i+1] == '"' || text[i+1] == ' ' && !quoted):
			i++
			word, started = append(word, text[i]), true
		case c == '"':
			quoted, started = !quoted, true
		case quoted || strings.IndexByte(" \t\n\v\f\r", c) < 0:
			word, started = append(word, c), true
		case started:
			words, word, started = append(words, string(word)), word[:0], false
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words, !quoted
}
