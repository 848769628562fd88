package fronts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/binding"
	"github.com/urmock/urmock/internal/gen/model"
	"github.com/urmock/urmock/internal/gen/spec"
)

// ZeChain converts a struct together with the extension structs that its pNext leads to.
type ZeChain struct {
	*binding.Struct
	// Extensions are the statements that follow the conversion of the struct's own fields.
	Extensions []string
}

// StructureTypes returns the values that stype may have, with Go's names.
func (z *LevelZero) StructureTypes() (values []spec.Value) {
	for _, enum := range z.C.Enums {
		if strings.HasSuffix(enum.Name, "_structure_type_t") {
			for _, v := range enum.Values {
				values = append(values, spec.Value{Name: model.GoName(v.Name), Value: v.Value})
			}
		}
	}
	return values
}

// goName lays out each struct when it is first named.
func (z *LevelZero) goName(c string) string {
	s := z.C.Struct(c)
	if s == nil {
		return ""
	}
	if z.ByCName[c] == nil {
		z.ByCName[c] = z.AddStruct(model.GoName(strings.TrimSuffix(c, "_t")), s.Fields)
	}
	return "c" + z.ByCName[c].Name
}

// namesake returns the C struct that a Go one is named for, or nil.
func (z *LevelZero) namesake(goType string) *spec.Struct {
	for i, s := range z.C.Structs {
		if strings.EqualFold(strings.ReplaceAll(s.Name, "_", ""), cName("ze", goType)+"t") {
			return &z.C.Structs[i]
		}
	}
	return nil
}

// pair gives a C struct the conversions to a Go one, which has the same fields in order but
// for stype and pNext. Any further fields are extension structs, named for their C ones:
// a pointer for each that the caller may give, and a value for each that it may ask for.
func (z *LevelZero) pair(s *binding.Struct, goType string) error {
	if s.GoType != "" {
		return nil
	}
	s.GoType = "ze." + goType
	fields := slices.DeleteFunc(slices.Clone(s.Fields), func(f binding.Field) bool { return f.C.Name == "stype" || f.C.Name == "pNext" })
	goFields := z.source.structs[goType]
	own, extensions := goFields[:min(len(fields), len(goFields))], goFields[min(len(fields), len(goFields)):]
	sameName := func(c binding.Field, g Variable) bool {
		return strings.EqualFold(c.C.Name, g.Name) || c.C.Name == "p"+g.Name
	}
	isUnknown := func(g Variable) bool { return z.namesake(baseName(g.Type)) == nil }
	if !slices.EqualFunc(fields, own, sameName) || slices.ContainsFunc(extensions, isUnknown) {
		return fmt.Errorf("%s does not have the fields of its C struct", goType)
	}
	for i, field := range fields {
		statement, err := z.conversion(field, own[i])
		if err != nil {
			return err
		}
		s.Conversions = append(s.Conversions, statement)
	}
	z.extensions[s] = extensions
	return nil
}

func (z *LevelZero) conversion(field binding.Field, goVar Variable) (string, error) {
	c, g := "&c."+field.Name, "&g."+goVar.Name
	switch {
	case goVar.Type == "string" && field.C.Len > 0:
		return binding.Call("characters", "c."+field.Name+"[:]", g), nil
	case z.isUUID(field.C, goVar.Type):
		return binding.Call("cabi.Same", "cabi.As["+goVar.Type+"]("+c+")", g), nil
	}
	each, err := z.converter(field.C, goVar.Type)
	return binding.Call(each, c, g), err
}

// isUUID reports whether v is a struct that only wraps the bytes which Go has as an array.
func (z *LevelZero) isUUID(v spec.Var, goType string) bool {
	size, _ := z.C.Layout(v.Type)
	return z.C.Struct(v.Type) != nil && goType == fmt.Sprintf("[%d]byte", size)
}

// chain names the function that converts a parameter's struct, which has been paired. The
// chain of an input is always followed, since a struct in it may have to be refused. That of
// an output is followed only if there is something to answer.
func (z *LevelZero) chain(s *binding.Struct, isInput bool) (string, error) {
	hasNext := slices.ContainsFunc(s.Fields, func(f binding.Field) bool { return f.C.Name == "pNext" })
	if !hasNext || !isInput && len(z.extensions[s]) == 0 {
		return "convert" + s.Name, nil
	}
	name := "convertChainOf" + s.Name
	if slices.ContainsFunc(z.Chains, func(c ZeChain) bool { return c.Struct == s }) {
		return name, nil
	}
	chain, honoured := ZeChain{Struct: s}, []string{"c.pNext"}
	for _, field := range z.extensions[s] {
		c := z.namesake(baseName(field.Type))
		z.goName(c.Name)
		extension, stype := z.ByCName[c.Name], "c"+model.GoName(c.SType)
		if err := z.pair(extension, baseName(field.Type)); err != nil {
			return "", err
		}
		converter := "answerExtension"
		if isInput {
			converter, honoured = "takeExtension", append(honoured, stype)
		}
		chain.Extensions = append(chain.Extensions, binding.Call(converter, "c.pNext", stype, "&g."+field.Name, "convert"+extension.Name))
	}
	if isInput {
		chain.Extensions = append(chain.Extensions, binding.Call("refuseOtherExtensions", honoured...))
	}
	z.Chains = append(z.Chains, chain)
	return name, nil
}
