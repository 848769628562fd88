package header

import (
	"regexp"
	"strings"
)

// item is one piece of C with the documentation comment above or beside it. A piece ends
// with a line that ends in one of "{ } ( , ;", or is a preprocessor line.
type item struct {
	line int
	doc  []string
	code string
}

var (
	blockComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
	spaces       = regexp.MustCompile(`\s+`)
)

// scan splits a header into items.
func scan(source string) []item {
	source = blockComment.ReplaceAllStringFunc(source, func(comment string) string {
		return strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	var items []item
	var next item
	flush := func() {
		if next.code != "" {
			next.code = strings.TrimSpace(spaces.ReplaceAllString(next.code, " "))
			items = append(items, next)
		}
		next = item{}
	}
	for i, text := range strings.Split(source, "\n") {
		text = strings.TrimSpace(text)
		switch {
		case text == "" || strings.HasPrefix(text, "////"):
			flush()
		case strings.HasPrefix(text, "///<"):
			// It continues a comment beside the code, which may have ended an item.
			continued := &next
			if next.code == "" && len(items) > 0 {
				continued = &items[len(items)-1]
			}
			continued.doc = append(continued.doc, strings.TrimSpace(text[len("///<"):]))
		case strings.HasPrefix(text, "///"):
			if next.code != "" {
				flush()
			}
			next.doc = append(next.doc, strings.TrimSpace(text[len("///"):]))
		case !strings.HasPrefix(text, "//"):
			if next.code == "" {
				next.line = i + 1
			}
			if _, beside, ok := strings.Cut(text, "///<"); ok {
				next.doc = append(next.doc, strings.TrimSpace(beside))
			}
			text, _, _ = strings.Cut(text, "//")
			text = strings.TrimSpace(text)
			next.code += " " + strings.TrimSuffix(text, `\`)
			isDirective := strings.HasPrefix(next.code, " #") && !strings.HasSuffix(text, `\`)
			if isDirective || strings.ContainsAny(text[len(text)-1:], "{}(,;") && !strings.HasPrefix(next.code, " #") {
				flush()
			}
		}
	}
	flush()
	return items
}

// marks returns the bracketed annotations that start the item's comment.
func (it item) marks() []string {
	var marks []string
	text := strings.Join(it.doc, " ")
	depth, start := 0, 0
	for i, c := range text {
		switch {
		case c == '[':
			depth++
			if depth == 1 {
				start = i + 1
			}
		case depth == 0:
			return marks
		case c == ']':
			depth--
			if depth == 0 {
				marks = append(marks, strings.NewReplacer(", ", ",", "::", "").Replace(text[start:i]))
			}
		}
	}
	return marks
}

// bullets returns the list entries of the item's comment, with wrapped lines joined.
func (it item) bullets() []string {
	var bullets []string
	for _, text := range it.doc {
		switch {
		case strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "+ ") || strings.HasPrefix(text, "@"):
			bullets = append(bullets, text)
		case len(bullets) > 0 && text != "":
			bullets[len(bullets)-1] += " " + text
		}
	}
	return bullets
}
