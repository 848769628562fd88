package testutil

import (
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/plaintext"
	"github.com/urmock/urmock/ur"
)

// Golden asserts that the file at path lists the calls to the given entry points,
// or to all if none is given, one on each line. Line endings, a byte order mark,
// blank lines and the space around a line do not count.
//
// It writes the file instead under the flag -urmock.update, or under -update if
// the test binary has such a flag.
func (a Assertions) Golden(path string, functions ...ur.Function) bool {
	a.t.Helper()
	var log []byte
	for _, c := range a.calls(toAnyOf(functions)) {
		log = append(append(log, c.String()...), '\n')
	}
	want, err := readGolden(path)
	const remedy = "To accept the calls that were made, run the test with -" + updateFlag + "."
	switch {
	case err == nil && want == string(log):
		return true
	case flagValue(updateFlag) == "true" || flagValue("update") == "true":
		err = fileio.Write(path, log)
		return err == nil || a.fail("Cannot update the golden log: %v.", err)
	case err != nil:
		return a.fail("Cannot read the golden log: %v.\n%s", err, remedy)
	}
	return a.fail("The calls differ from the golden log.\n%s%s", diff.Diff(path, []byte(want), "calls made", log), remedy)
}

func readGolden(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var clean strings.Builder
	for _, line := range plaintext.Lines(data) {
		line = strings.TrimSpace(line)
		if line != "" {
			clean.WriteString(line + "\n")
		}
	}
	return clean.String(), nil
}
