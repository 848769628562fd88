// Package suppress reads, matches and writes suppressions: lines such as
//
//	data-race kernel:Histogram
//	leak      library:libvendor.so
//	*         function:^legacy::
//
// each of which suppresses the findings of a kind that involve a kernel, a library or
// a function.
package suppress

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/support/glob"
	"github.com/urmock/urmock/internal/support/plaintext"
	"github.com/urmock/urmock/internal/support/suggest"
)

const maxFileSize = 4 << 20

// The things that a pattern can name.
const (
	kernel   = "kernel"
	library  = "library"
	function = "function"
)

const anyKind finding.Kind = "*"

// Rule is one suppression.
type Rule struct {
	// Source is the rule's file and line.
	Source string

	kind             finding.Kind
	subject, pattern string
}

// String returns the rule as a line of a file.
func (r Rule) String() string { return fmt.Sprintf("%s %s:%s", r.kind, r.subject, r.pattern) }

// Load is [Read] for the file of that name.
func Load(name string) ([]Rule, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return Read(name, file)
}

// Append adds to a file, which it makes if need be, the rules that are not in it.
// Processes may do so at the same time.
func Append(name string, rules []Rule) error {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	var old bytes.Buffer
	present, err := Read(name, io.TeeReader(file, &old))
	if err == nil && bytes.IndexByte(old.Bytes(), 0) >= 0 {
		err = fmt.Errorf("%s: only a file in UTF-8 can be added to", name)
	}
	var lines []byte
	if old.Len() > 0 && !bytes.HasSuffix(old.Bytes(), []byte("\n")) {
		lines = append(lines, '\n')
	}
	known := map[string]bool{}
	for i, rule := range slices.Concat(present, rules) {
		if i >= len(present) && !known[rule.String()] {
			lines = fmt.Appendln(lines, rule)
		}
		known[rule.String()] = true
	}
	if err == nil {
		_, err = file.Write(lines)
	}
	return errors.Join(err, file.Close())
}

// Read reads a file of rules. Its errors start with name and the line at fault.
func Read(name string, r io.Reader) ([]Rule, error) {
	text, err := io.ReadAll(io.LimitReader(plaintext.NewReader(r), maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: a suppressions file may have up to %d MiB", name, maxFileSize>>20)
	}
	var rules []Rule
	lines := plaintext.NewScanner(bytes.NewReader(text), len(text))
	for number := 1; lines.Scan(); number++ {
		// Only a # after a space starts a comment, as lambdas are called {lambda()#1}.
		line, _, _ := strings.Cut(" "+strings.ReplaceAll(lines.Text(), "\t", " "), " #")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		rule, err := parse(line)
		rule.Source = fmt.Sprintf("%s:%d", name, number)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Source, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func parse(line string) (r Rule, err error) {
	head, pattern, _ := strings.Cut(line, ":")
	words := strings.Fields(strings.ToLower(head))
	r.pattern = strings.TrimSpace(pattern)
	if len(words) != 2 || r.pattern == "" {
		return r, fmt.Errorf("want KIND and then kernel:, library: or function: with a pattern, not %.80q", line)
	}
	r.kind, r.subject = finding.Kind(words[0]), words[1]
	if subjects := []string{kernel, library, function}; !slices.Contains(subjects, r.subject) {
		return r, suggest.Unknown("subject", r.subject, subjects)
	}
	if r.kind != anyKind {
		r.kind, err = finding.ParseKind(words[0])
	}
	return r, err
}

// Matches reports whether the rule suppresses f.
func (r Rule) Matches(f finding.Finding) bool {
	if r.kind != anyKind && r.kind != f.Kind {
		return false
	}
	return slices.ContainsFunc(names(f, r.subject), func(name string) bool { return glob.Match(r.pattern, name) })
}

// For returns the narrowest rule that suppresses f.
func For(f finding.Finding) Rule {
	for _, subject := range []string{kernel, function, library} {
		// A name whose template arguments were left out would fit other instances too.
		all := names(f, subject)
		if name := all[slices.IndexFunc(all, cxxname.IsComplete)]; name != "" {
			return Rule{kind: f.Kind, subject: subject, pattern: "^" + quote(name) + "$"}
		}
	}
	return Rule{kind: f.Kind, subject: function, pattern: "*"}
}

// names returns what f involves of a subject, the most telling first. The last
// name is empty, so that * matches even a finding that has no others.
func names(f finding.Finding, subject string) (all []string) {
	for _, note := range f.Notes {
		if subject == kernel {
			all = append(all, note.Kernel, cxxname.FullKernel(note.Symbol), note.Symbol)
		}
		for _, frame := range note.Stack {
			switch {
			case subject == function:
				all = append(all, frame.Function, frame.FullFunction)
			case subject == library && frame.Module != "":
				all = append(all, path.Base(frame.Module), frame.Module)
			}
		}
	}
	if subject == kernel {
		all = append(all, f.Kernel)
	}
	return append(slices.DeleteFunc(all, func(name string) bool { return name == "" }), "")
}

// quote returns a pattern that matches name and survives in a file.
func quote(name string) string {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar {
			return '*'
		}
		return r
	}, name)
	return strings.ReplaceAll(name, " #", " *")
}
