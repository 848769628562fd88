package debugger

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/urmock/urmock/internal/support/lazy"
	"github.com/urmock/urmock/internal/support/suggest"
)

type command struct {
	// names has the full name, and then the others. Any start of a name will do, if it fits only one command.
	names string
	// usage and help are what the command help prints.
	usage, help string
	run         func(s *Session, text string) error
}

func (c command) name() string { return strings.Fields(c.names)[0] }

// commands returns the table of commands, in the order of the help.
func commands() []command {
	return []command{
		{"break b br", "[WHERE] [item ID] [if CONDITION]", "Stop at LINE, FILE:LINE, a function, kernel [NAME] or finding [KIND].", breaking(false)},
		{"tbreak", "[WHERE] [item ID] [if CONDITION]", "Stop there only once.", breaking(true)},
		{"watch", "EXPR [item ID] [if CONDITION]", "Stop when the memory of an expression changes.", (*Session).setWatchpoint},
		{"condition", "N [CONDITION]", "Set or remove the condition of a breakpoint.", (*Session).setCondition},
		{"ignore", "N COUNT", "Pass a breakpoint so many times.", (*Session).ignore},
		{"delete d", "[N...]", "Delete some breakpoints, or all.", forChosen((*Session).remove)},
		{"disable dis", "[N...]", "Turn off some breakpoints, or all.", forChosen(func(_ *Session, b *breakpoint) { b.disabled = true })},
		{"enable", "[N...]", "Turn on some breakpoints, or all.", forChosen(func(_ *Session, b *breakpoint) { b.disabled = false })},
		{"continue c", "[N]", "Run to the next breakpoint.", (*Session).resume},
		{"step s", "[N]", "Run the work-item to its next line, into calls.", stepping(false)},
		{"next n", "[N]", "Run the work-item to its next line, over calls.", stepping(true)},
		{"finish fin", "", "Run until the function returns.", (*Session).finish},
		{"until u advance", "[WHERE]", "Run to a line or a function, or out of a loop.", (*Session).until},
		{"reverse-continue rc", "", "Go back to the last breakpoint.", (*Session).reverseContinue},
		{"reverse-step rs", "[N]", "Go back a line, into calls.", reversing(false)},
		{"reverse-next rn", "[N]", "Go back a line, over calls.", reversing(true)},
		{"reverse-finish", "", "Go back to where the function was called.", (*Session).reverseFinish},
		{"run r", "", "Repeat the launch, up to the first breakpoint.", (*Session).run},
		{"start", "", "Go back to the start of the launch.", func(s *Session, _ string) error { s.start(); return nil }},
		{"print p", "[/F] EXPR", "Print a value. F is x, d, u, o, t, c or f.", (*Session).print},
		{"all", "[/F] EXPR", "Print a value for each work-item of the group.", (*Session).printForAll},
		{"display", "[/F] EXPR", "Print a value at each stop.", (*Session).addDisplay},
		{"undisplay", "[N...]", "Remove some displays, or all.", (*Session).undisplay},
		{"x", "[/NFU] ADDRESS", "Print N units of memory. U is b, h, w or g.", (*Session).examine},
		{"whatis", "EXPR", "Print a type's name.", (*Session).whatis},
		{"ptype", "EXPR", "Print a type's members.", (*Session).ptype},
		{"item thread work-item t", "[ID]", "Select the work-item with a global id, such as 5 or 5,2.", (*Session).selectItem},
		{"backtrace bt where", "", "Print the work-item's calls.", (*Session).backtrace},
		{"frame f", "[N]", "Select a call.", (*Session).frameCommand},
		{"up", "[N]", "Select the caller.", moving(1)},
		{"down", "[N]", "Select the callee.", moving(-1)},
		{"list l", "[WHERE | FIRST,LAST | -]", "Print the source.", (*Session).list},
		{"info i", "TOPIC", "Print locals, args, items, breakpoints, display, frame or launch.", (*Session).info},
		{"help h", "[COMMAND]", "Describe the commands.", (*Session).help},
		{"detach", "", "Let the program run to its end, as the end of input does.", func(s *Session, _ string) error { s.detached = true; return nil }},
		{"quit q kill exit", "", "End the program now.", (*Session).quit},
	}
}

func topics() []command {
	return []command{
		{names: "locals l", run: listVariables(false)},
		{names: "args", run: listVariables(true)},
		{names: "items work-items threads", run: (*Session).listItems},
		{names: "breakpoints watchpoints", run: (*Session).listBreakpoints},
		{names: "display", run: (*Session).addDisplay},
		{names: "frame line", run: (*Session).frameCommand},
		{names: "launch kernel", run: func(s *Session, _ string) error { s.describeLaunch(); return s.selectItem("") }},
	}
}

// CommandNames returns the full name of each command.
func CommandNames() []string { return namesOf(commands()) }

func namesOf(table []command) (names []string) {
	for _, c := range table {
		names = append(names, c.name())
	}
	return names
}

func find(table []command, what, word string) (command, error) {
	var fitting []command
	for _, c := range table {
		names := strings.Fields(c.names)
		if slices.Contains(names, strings.ToLower(word)) {
			return c, nil
		}
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, strings.ToLower(word)) }) {
			fitting = append(fitting, c)
		}
	}
	switch len(fitting) {
	case 0:
		return command{}, suggest.Unknown(what, word, namesOf(table))
	case 1:
		return fitting[0], nil
	}
	return command{}, fmt.Errorf("%q is the start of several: %s", word, strings.Join(namesOf(fitting), ", "))
}

// cutWord splits a text at its first space.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

var (
	commandWord = lazy.Regexp(`^\pL[\pL-]*`)
	// applyToAll is gdb's way to say all.
	applyToAll = lazy.Regexp(`(?i)^thread\s+apply\s+all\s+p(?:rint)?\b`)
)

// obey runs a line of input, which may be blank or a comment.
func (s *Session) obey(line string) error {
	line = applyToAll().ReplaceAllString(strings.TrimSpace(line), "all")
	if line == "" || line[0] == '#' {
		return nil
	}
	word := commandWord().FindString(line)
	if word == "" {
		word, _ = cutWord(line)
	}
	c, err := find(commands(), "command", word)
	if err != nil {
		return err
	}
	text := strings.TrimSpace(line[len(word):])
	if c.usage == "" && text != "" {
		return fmt.Errorf("%s takes no argument", c.name())
	}
	return c.run(s, text)
}

func (s *Session) info(text string) error {
	word, _ := cutWord(text)
	if word == "" {
		return fmt.Errorf("info needs one of the topics %s", strings.Join(namesOf(topics()), ", "))
	}
	c, err := find(topics(), "topic", word)
	if err != nil {
		return err
	}
	return c.run(s, "")
}

func (s *Session) help(text string) error {
	table := commands()
	if text != "" {
		word, _ := cutWord(text)
		c, err := find(table, "command", word)
		if err != nil {
			return err
		}
		table = []command{c}
	}
	var rows [][]string
	for _, c := range table {
		names := strings.Fields(c.names)
		rows = append(rows, []string{strings.Join(names[:min(len(names), 2)], ", ") + " " + c.usage, c.help})
	}
	s.table(rows)
	return nil
}

func (s *Session) quit(string) error {
	s.detached = true
	s.console.Quit()
	return nil
}
