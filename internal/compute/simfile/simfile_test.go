package simfile_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/urmock/urmock/internal/compute/simfile"
	"github.com/urmock/urmock/internal/device/memory"
)

const head = "k.cl\nk\n8 2 1\n4 1 1\n"

var buffer = simfile.Param{Name: "a", Space: simfile.Global, Type: simfile.TypeOf("int4*")}

func read(text string, params ...simfile.Param) ([]simfile.Arg, error) {
	f, err := simfile.Parse("x.sim", []byte(text))
	if err != nil {
		return nil, err
	}
	return f.Args(params)
}

// dump stores an argument and prints it again.
func dump(t *testing.T, arg simfile.Arg) (text string, guessed bool) {
	view := memory.Scratch(arg.Size, memory.Label(arg.Name)).View()
	require.NoError(t, arg.Store(view))
	var out strings.Builder
	guessed, err := arg.Print(&out, view)
	require.NoError(t, err)
	return out.String(), guessed
}

func values(t *testing.T, arg simfile.Arg) (found []string) {
	text, _ := dump(t, arg)
	for line := range strings.Lines(text) {
		if _, value, ok := strings.Cut(line, " = "); ok {
			found = append(found, strings.TrimSpace(value))
		}
	}
	return found
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const clean = "# sums\nk.cl # source\nk\n8 2 1\n4 1 1\n\n<size=8 dump>\n1 # first\n-2\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"k.cl\tk 8 2 1 4 1 1<  SIZE=8\u00a0Dump >+1 -2",
	} {
		f, err := simfile.Parse("x.sim", []byte(text))
		require.NoError(t, err, "%q", text)
		assert.Equal(t, []string{"k.cl", "k"}, []string{f.Program, f.Kernel})
		assert.Equal(t, [][3]uint64{{8, 2, 1}, {4, 1, 1}}, [][3]uint64{f.GlobalSize, f.LocalSize})
		args, err := f.Args([]simfile.Param{buffer})
		require.NoError(t, err, "%q", text)
		assert.True(t, args[0].Dump)
		got, _ := dump(t, args[0])
		assert.Equal(t, "\nArgument 'a': 8 bytes\n  a[0] = 1\n  a[1] = -2\n\n", got)
	}
}

func TestContents(t *testing.T) {
	t.Parallel()
	for argument, want := range map[string]string{
		"<size=3 char fill=-128>":                       "-128 -128 -128",
		"<size=8 uint> -1 4000000000":                   "4294967295 4000000000",
		"<size=16 long> -9223372036854775808 7":         "-9223372036854775808 7",
		"<size=10 uchar range=250:-25:25>":              "250 225 200 175 150 125 100 75 50 25",
		"<size=6 short range=-2:3:4>":                   "-2 1 4",
		"<size=16 float range=0:0.1:0.3>":               "0 0.1 0.2 0.3",
		"<size=24 double range=1:-0.5:0>":               "1 0.5 0",
		"<size=24 float> 1e6 100000 1234567 1e-5 -0 .5": "1e+06 100000 1.23457e+06 1e-05 -0 0.5",
		"<size=8 float> -inf nan":                       "-inf nan",
		"<size=4 ushort hex> 0xAB 10":                   "0x00ab 0x0010",
		"<size=2 char hex> -1 7f":                       "0xffffffff 0x7f",
		"<size=4 float hex fill=1.5>":                   "0x000001.5",
		"<size=2 uchar noinit>":                         "205 205",
	} {
		args, err := read(head+argument, buffer)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(values(t, args[0]), " "), argument)
	}
}

func TestARangeRunsOnAcrossPages(t *testing.T) {
	t.Parallel()
	for _, typ := range []string{"int", "float"} {
		args, err := read(head+"<size=80000 range=1:1:20000 "+typ+">", buffer)
		require.NoError(t, err)
		got := values(t, args[0])
		assert.Equal(t, []string{"16384", "16385", "20000"}, []string{got[16383], got[16384], got[19999]})
	}
}

func TestAnUnknownSignIsFlaggedOnlyWhenItShows(t *testing.T) {
	t.Parallel()
	param := simfile.Param{Space: simfile.Global, Type: simfile.Type{Class: simfile.Integer, Size: 1}}
	for value, want := range map[string]bool{"127": false, "200": true, "-1": true} {
		args, err := read(head+"<size=1> "+value, param)
		require.NoError(t, err)
		_, guessed := dump(t, args[0])
		assert.Equal(t, want, guessed, value)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"# nothing\n":                          "x.sim:1: want the program's file",
		"k.cl\nk\n8 1\n4 1\n<size=4>":          `x.sim:5: want the work-group size as three whole numbers above 0, found "<size=4>"`,
		"k.cl\r\nk\r\n8 1 1\r\n0 1 1":          "x.sim:4: want the work-group size as three whole numbers above 0",
		"k.cl k 4294967296 4294967296 1 1 1 1": "x.sim:1: the global size is over the limit",
		head:                                   "x.sim:4: argument 0 (a): want a header such as <size=4 int>, found the end of the file",
		head + "<size=4 fill=0":                "x.sim:5: argument 0 (a): want a header",
		head + "<size=8>\n1\n\n2.5":            `x.sim:8: argument 0 (a): value 2 of 2: want a value of type int, found "2.5"`,
		head + "<size=4> 1 2":                  `x.sim:5: want the end of the file after the kernel's 1 arguments, found "2"`,
		head + "<size=1 char> 128":             "want a value of type char",
		head + "<size=4 dmp>":                  `unknown word "dmp"`,
		head + "<size = 4>":                    "want a value straight after size=",
		head + "<fill=0>":                      "needs size=BYTES",
		head + "<size=6 fill=0>":               "size 6 is not a whole number of int",
		head + "<size=4 int float>":            "the type is given twice",
		head + "<size=4 fill=0 noinit>":        "fill and noinit exclude each other",
		head + "<size=8 range=0:1:2>":          "does not have the 2 values",
		head + "<size=8 float range=0:1:1.5>":  "does not have the 2 values",
		head + "<size=8 range=0:1>":            "want range=START:STEP:END",
		head + "<size=99999999999 fill=0>":     "want a size of at most",
	} {
		_, err := read(text, buffer)
		assert.ErrorContains(t, err, want)
	}
}

func TestBothSidesOfEachLimit(t *testing.T) {
	t.Parallel()
	for format, most := range map[string]int{
		"k.cl k %d 1 1 1 1 1 <null> <null>":             1 << 33,
		"k.cl k 1 1 1 %d 1 1 <null> <null>":             1 << 16,
		head + "<size=4 fill=0> <size=%d uchar fill=0>": 4<<30 - 4,
	} {
		_, err := read(fmt.Sprintf(format, most), buffer, buffer)
		require.NoError(t, err)
		_, err = read(fmt.Sprintf(format, most+1), buffer, buffer)
		assert.ErrorContains(t, err, "over the limit", format)
	}
	_, err := simfile.Parse("x.sim", make([]byte, simfile.MaxFileSize+1))
	assert.ErrorContains(t, err, "over the limit of 268435456 bytes")
}

func BenchmarkValues(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		text := fmt.Sprintf("%s<size=%d>%s", head, 4*n, strings.Repeat(" 1234567", n))
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := read(text, buffer)
				require.NoError(b, err)
			}
		})
	}
}

func TestHeadersMustSuitTheParameter(t *testing.T) {
	t.Parallel()
	value, local := simfile.Param{Size: 4, Type: simfile.TypeOf("float")}, simfile.Param{Space: simfile.Local}
	args, err := read(head+"<size=4> 2 <size=64> <null>", value, local, buffer)
	require.NoError(t, err)
	assert.EqualValues(t, 64, args[1].Size)
	assert.True(t, args[2].Null)

	_, err = read(head+"<size=8> 1 2", value)
	assert.ErrorContains(t, err, "size is 8, but the parameter has 4 bytes")
	_, err = read(head+"<size=8 dump>", local)
	assert.ErrorContains(t, err, "dump is only for buffers")
	_, err = read(head+"<size=8 fill=0>", simfile.Param{Space: simfile.Global, Type: simfile.TypeOf("interval*")})
	assert.ErrorContains(t, err, "the header needs a type")
}

func FuzzParse(f *testing.F) {
	f.Add(head + "<size=8 hex dump> 1 0x2 # two\n<size=16 float range=0:0.5:1.5 ro>")
	f.Add(head + "<null> <size=3 char fill=-1>")
	f.Fuzz(func(t *testing.T, text string) {
		args, err := read(text, buffer, buffer)
		if err != nil {
			require.Regexp(t, `^x\.sim:`, err.Error())
		}
		for _, arg := range args {
			if !arg.Null && arg.Size < 1<<12 {
				require.Len(t, values(t, arg), int(arg.Size)/arg.Type.Size)
			}
		}
	})
}
