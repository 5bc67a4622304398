package lesson

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"seckill/scenarios"
)

// declaration is a type, a variable or a method of a strategies' package.
type declaration struct {
	file, name, text string // a method's name is Receiver.Method
}

var (
	stepCall   = regexp.MustCompile(`\bs\.([a-z]\w*)\(`)
	borrowCall = regexp.MustCompile(`(\w+)\(s\)\.Claim\(`)
)

// source returns a strategy's file without its audit, and then the steps that its
// claim calls. goType is as in "redissale.Lock".
func source(goType string) (path, text string) {
	pkg, name, _ := strings.Cut(goType, ".")
	all := declarations(pkg)
	file := all[slices.IndexFunc(all, func(d declaration) bool { return d.name == name })].file
	shown := slices.DeleteFunc(slices.Clone(all), func(d declaration) bool { return d.file != file || d.name == name+".Audit" })
	var texts []string
	for i := 0; i < len(shown); i++ {
		texts = append(texts, shown[i].text)
		for _, d := range all {
			if !slices.Contains(shown, d) && !strings.HasSuffix(shown[i].name, ".Setup") && calls(shown[i], d) {
				shown = append(shown, d)
			}
		}
	}
	return "scenarios/" + file, strings.Join(texts, "\n\n")
}

func calls(caller, callee declaration) bool {
	return slices.ContainsFunc(stepCall.FindAllStringSubmatch(caller.text, -1), func(call []string) bool {
		return callee.name == "Base."+call[1] && strings.HasSuffix(callee.file, "/steps.go")
	}) || slices.ContainsFunc(borrowCall.FindAllStringSubmatch(caller.text, -1), func(call []string) bool { return callee.name == call[1]+".Claim" })
}

// declarations drops errors, since these files have been compiled into the binary.
func declarations(pkg string) (all []declaration) {
	paths, _ := fs.Glob(scenarios.Sources, pkg+"/*.go")
	for _, path := range paths {
		code, _ := scenarios.Sources.ReadFile(path)
		file, _ := parser.ParseFile(token.NewFileSet(), path, code, parser.ParseComments)
		for _, decl := range file.Decls {
			if name, doc := describe(decl); name != "" {
				start := decl.Pos()
				if doc != nil {
					start = doc.Pos()
				}
				all = append(all, declaration{path, name, string(code[start-file.FileStart : decl.End()-file.FileStart])})
			}
		}
	}
	return all
}

// describe gives no name to an import.
func describe(decl ast.Decl) (name string, doc *ast.CommentGroup) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if name = decl.Name.Name; decl.Recv != nil {
			receiver := decl.Recv.List[0].Type
			if pointer, ok := receiver.(*ast.StarExpr); ok {
				receiver = pointer.X
			}
			name = fmt.Sprint(receiver, ".", name)
		}
		return name, decl.Doc
	case *ast.GenDecl:
		switch spec := decl.Specs[0].(type) {
		case *ast.TypeSpec:
			return spec.Name.Name, decl.Doc
		case *ast.ValueSpec:
			return spec.Names[0].Name, decl.Doc
		}
	}
	return "", nil
}
