package family

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/frames"
)

// Sources tells from the source code whether a timer could end a wait, which a stack
// dump does not show. The channel of a timer or a context is receive-only, so one that
// is declared two-way needs another goroutine. A channel that is unclear, as in a
// missing file, counts as a timer's.
//
// The zero Sources is ready, and safe for concurrent use.
type Sources struct {
	mu      sync.Mutex
	folders map[string]*folder
}

// folder is the source of a package.
type folder struct {
	// timerless has the verdicts so far, as many goroutines wait at one line.
	timerless map[finding.Frame]bool
	positions *token.FileSet
	files     map[string]*ast.File
	// fields says for each name whether all fields that have it are two-way channels.
	fields map[string]bool
	// hasAfterFunc is set if it may have a goroutine that is yet to be born.
	hasAfterFunc bool
}

// Stranded reports whether only another goroutine that now exists can end the wait of g.
func (s *Sources) Stranded(g Goroutine) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	stack := g.Frames()
	switch {
	case !g.Blocked(), slices.ContainsFunc(frames.OfUser(stack), func(f finding.Frame) bool { return s.folderOf(f).hasAfterFunc }):
		return false
	case g.isIn("sync.Mutex", "sync.RWMutex", "sync.WaitGroup", "select (no cases)", "chan receive (nil chan)"):
		return true
	}
	return g.isIn("chan ", "select") && len(stack) > 0 && s.folderOf(stack[0]).isTimerless(stack[0])
}

func (s *Sources) folderOf(frame finding.Frame) *folder {
	path := filepath.Dir(frame.File)
	if s.folders == nil {
		s.folders = map[string]*folder{}
	}
	if s.folders[path] == nil {
		s.folders[path] = readFolder(path)
	}
	return s.folders[path]
}

// readFolder leaves out what cannot be read or parsed.
func readFolder(path string) *folder {
	f := &folder{positions: token.NewFileSet(), files: map[string]*ast.File{}, fields: map[string]bool{}, timerless: map[finding.Frame]bool{}}
	names, _ := fs.Glob(os.DirFS(path), "*.go")
	for _, name := range names {
		file, err := parser.ParseFile(f.positions, filepath.Join(path, name), nil, 0)
		if err != nil {
			continue
		}
		f.files[name] = file
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				f.hasAfterFunc = f.hasAfterFunc || node.Sel.Name == "AfterFunc"
			case *ast.StructType:
				f.noteFields(node)
			}
		}
	}
	return f
}

func (f *folder) noteFields(structure *ast.StructType) {
	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			others, known := f.fields[name.Name]
			// An exported field may be another package's, as a timer's C is.
			f.fields[name.Name] = (others || !known) && !name.IsExported() && isTwoWay(field.Type, nil)
		}
	}
}

// isTimerless reports whether the statements on a line wait for two-way channels only.
func (f *folder) isTimerless(at finding.Frame) bool {
	file := f.files[filepath.Base(at.File)]
	if file == nil || f.hasAfterFunc {
		return false
	}
	if _, known := f.timerless[at]; !known {
		channels := channelsAt(file, func(n ast.Node) bool { return f.positions.Position(n.Pos()).Line == at.Line })
		f.timerless[at] = len(channels) > 0 && !slices.ContainsFunc(channels, func(e ast.Expr) bool { return !isTwoWay(e, f.fields) })
	}
	return f.timerless[at]
}

// channelsAt returns what the statements on a line wait for. A send counts as a
// two-way channel, since no timer receives.
func channelsAt(file *ast.File, isOnLine func(ast.Node) bool) (channels []ast.Expr) {
	add := func(node ast.Node) {
		switch node := node.(type) {
		case *ast.RangeStmt:
			channels = append(channels, node.X)
		case *ast.SendStmt:
			channels = append(channels, &ast.ChanType{Dir: ast.SEND | ast.RECV})
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				channels = append(channels, node.X)
			}
		}
	}
	for node := range ast.Preorder(file) {
		if !isOnLine(node) {
			continue
		}
		add(node)
		if choice, ok := node.(*ast.SelectStmt); ok {
			for _, clause := range choice.Body.List {
				if operation := clause.(*ast.CommClause).Comm; operation != nil {
					for inner := range ast.Preorder(operation) {
						add(inner)
					}
				}
			}
		}
	}
	return channels
}

// isTwoWay reports whether an expression or a type is plainly a two-way channel.
func isTwoWay(e ast.Expr, fields map[string]bool) bool {
	switch e := e.(type) {
	case *ast.ChanType:
		return e.Dir == ast.SEND|ast.RECV
	case *ast.CallExpr:
		function, _ := e.Fun.(*ast.Ident)
		return function != nil && function.Name == "make" && len(e.Args) > 0 && isTwoWay(e.Args[0], nil)
	case *ast.SelectorExpr:
		return fields[e.Sel.Name]
	case *ast.Ident:
		declared := declarationOf(e)
		_, isAlias := declared.(*ast.Ident) // These are not followed, as they may form a cycle.
		return !isAlias && isTwoWay(declared, fields)
	}
	return false
}

// declarationOf returns the type or the first value of a variable of the same file, or nil.
func declarationOf(name *ast.Ident) ast.Expr {
	if name.Obj == nil {
		return nil
	}
	switch d := name.Obj.Decl.(type) {
	case *ast.Field:
		return d.Type
	case *ast.ValueSpec:
		if d.Type != nil || len(d.Values) != len(d.Names) {
			return d.Type
		}
		return d.Values[slices.IndexFunc(d.Names, func(n *ast.Ident) bool { return n.Obj == name.Obj })]
	case *ast.AssignStmt:
		i := slices.IndexFunc(d.Lhs, func(e ast.Expr) bool { n, _ := e.(*ast.Ident); return n != nil && n.Obj == name.Obj })
		if i >= 0 && len(d.Lhs) == len(d.Rhs) {
			return d.Rhs[i]
		}
	}
	return nil
}
