// Package junit writes results as JUnit XML, which CI services can show. Any text is safe in it:
// what XML cannot hold is replaced.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"time"
)

// Case is the result of one test. With no Failure, Error or Skipped, it passed.
type Case struct {
	Name  string  `xml:"name,attr"`
	Class string  `xml:"classname,attr"`
	File  string  `xml:"file,attr,omitempty"`
	Time  Seconds `xml:"time,attr"`
	// Failure is for a check that did not hold, and Error for a test that could not end.
	Failure  *Message `xml:"failure"`
	Error    *Message `xml:"error"`
	Skipped  *Message `xml:"skipped"`
	Warnings string   `xml:"system-err,omitempty"`
}

// Message says why a test did not pass, in one line and in full.
type Message struct {
	Summary string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Seconds is a duration as JUnit's readers want it: a decimal with no exponent.
type Seconds time.Duration

// MarshalText implements [encoding.TextMarshaler].
func (s Seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, time.Duration(s).Seconds(), 'f', 3, 64), nil
}

type suite struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     Seconds `xml:"time,attr"`
	Cases    []Case  `xml:"testcase"`
}

// Write writes a document with one suite.
func Write(w io.Writer, cases []Case) error {
	all := suite{Name: "urmock", Tests: len(cases), Cases: cases}
	for _, c := range cases {
		all.Time += c.Time
		switch {
		case c.Error != nil:
			all.Errors++
		case c.Failure != nil:
			all.Failures++
		case c.Skipped != nil:
			all.Skipped++
		}
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   suite    `xml:"testsuite"`
	}{Suite: all}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	}
	return err
}
