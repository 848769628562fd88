package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"math/big"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

//go:embed assets
var assets embed.FS

// layout returns the page's template. It is made on first use, so that a run without a page
// pays nothing.
var layout = sync.OnceValue(func() *template.Template {
	style, script := joined("assets/*.css"), joined("assets/*.js")
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src '%s'; script-src '%s'",
		digest(style), digest(script))
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string { return policy },
		"count":  count,
		"number": formatNumber,
		"anchor": lineAnchor,
	}).ParseFS(assets, "assets/*.html"))
})

// joined returns the assets that match a pattern as one text, in the order of their names. Browsers
// take the digest of a script with line feeds for line ends, whatever a checkout has made of them.
func joined(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(assets, pattern) // The patterns are valid, and embedded files can be read.
	for _, name := range names {
		text, _ := assets.ReadFile(name)
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// count returns a number of things, such as "1,024 calls".
func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

func formatNumber(n uint64) string { return humanize.BigComma(new(big.Int).SetUint64(n)) }
