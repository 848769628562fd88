package scenario

import (
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     seconds     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name     string        `xml:"name,attr"`
	Class    string        `xml:"classname,attr"`
	File     string        `xml:"file,attr"`
	Time     seconds       `xml:"time,attr"`
	Failure  *junitMessage `xml:"failure"`
	Skipped  *junitMessage `xml:"skipped"`
	Warnings string        `xml:"system-err,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// seconds is a duration as JUnit's readers want it: a decimal with no exponent.
type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, time.Duration(s).Seconds(), 'f', 3, 64), nil
}

// WriteJUnit writes results as JUnit XML, which CI services can show.
func WriteJUnit(w io.Writer, results []Result) error {
	suite := junitSuite{Name: "urmock", Tests: len(results)}
	for _, r := range results {
		file := filepath.ToSlash(r.Path)
		c := junitCase{Name: r.Name, Class: path.Dir(file), File: file, Time: seconds(r.Elapsed), Warnings: strings.Join(r.Warnings, "\n")}
		switch message := (&junitMessage{r.Message, r.Log}); r.Outcome {
		case Failed:
			c.Failure = message
			suite.Failures++
		case Skipped:
			c.Skipped = message
			suite.Skipped++
		case Passed:
		}
		suite.Time += c.Time
		suite.Cases = append(suite.Cases, c)
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	}
	return err
}
