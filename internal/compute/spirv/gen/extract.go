package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	wantedKinds = []string{
		"AccessQualifier", "AddressingModel", "BuiltIn", "Decoration", "Dim", "ExecutionMode",
		"ExecutionModel", "FPRoundingMode", "FunctionParameterAttribute", "GroupOperation",
		"LinkageType", "MemoryAccess", "MemorySemantics", "Scope", "StorageClass",
	}
	// foreign matches the capabilities of graphics, of FPGAs and of vendors whose
	// compilers do not emit the Kernel model. Those that imply one are foreign too.
	foreign = regexp.MustCompile(`(NV|AMDX?|QCOM|ARM|ALTERA|VALVE)$|FPGA|` +
		`^(Matrix|Ray|Tile|SubgroupAvc|Vulkan|Descriptor|Storage|Uniform|Multi|Fragment|Quad|Shader$|Shader[^C])`)
)

type operand struct{ Kind, Name, Quantifier string }

// entry is an instruction or an enumerant, whose fields the grammar names differently.
type entry struct {
	Opname, Enumerant    string
	Opcode               uint32
	Value                json.RawMessage
	Operands, Parameters []operand
	Capabilities         []string
}

type grammar struct {
	Major        int `json:"major_version"`
	Minor        int `json:"minor_version"`
	Revision     int
	Instructions []entry
	Kinds        []struct {
		Kind       string
		Enumerants []entry
	} `json:"operand_kinds"`
}

func readGrammar(path string) (*grammar, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var g grammar
	return &g, json.Unmarshal(data, &g)
}

// extract rewrites the facts with the part of the grammar that a kernel can use.
func extract(dir string) error {
	core, err := readGrammar(filepath.Join(dir, "spirv.core.grammar.json"))
	if err != nil {
		return err
	}
	std, err := readGrammar(filepath.Join(dir, "extinst.opencl.std.100.grammar.json"))
	if err != nil {
		return err
	}
	kinds := map[string][]entry{"Op": core.Instructions, "Std": std.Instructions}
	for _, kind := range core.Kinds {
		kinds[kind.Kind] = kind.Enumerants
	}
	implied := capabilities{}
	for _, c := range kinds["Capability"] {
		implied[c.Enumerant] = c.Capabilities
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "# From the grammar of SPIR-V %d.%d revision %d, by \"go run ./gen -grammar DIR\".\n",
		core.Major, core.Minor, core.Revision)
	for _, kind := range append([]string{"Op", "Std"}, wantedKinds...) {
		fmt.Fprintf(&out, "\n[%s]\n", kind)
		for _, e := range kinds[kind] {
			if !implied.allow(e.Capabilities) {
				continue
			}
			line, err := e.line()
			if err != nil {
				return err
			}
			fmt.Fprintln(&out, line)
		}
	}
	return os.WriteFile(factsFile, out.Bytes(), 0o644)
}

// capabilities maps each capability to those that it implies.
type capabilities map[string][]string

// allow reports whether a kernel can have something that needs any one of these.
func (c capabilities) allow(needs []string) bool {
	return len(needs) == 0 || slices.ContainsFunc(needs, func(name string) bool {
		return !foreign.MatchString(name) && c.allow(c[name])
	})
}

func (e entry) line() (string, error) {
	name, value := strings.TrimPrefix(e.Opname, "Op"), uint64(e.Opcode)
	if e.Enumerant != "" {
		var err error
		value, err = strconv.ParseUint(strings.Trim(string(e.Value), `"`), 0, 32)
		if err != nil {
			return "", err
		}
		name = e.Enumerant
	}
	var letters strings.Builder
	for _, o := range slices.Concat(e.Operands, e.Parameters) {
		letters.WriteString(o.letters())
	}
	return strings.TrimSpace(fmt.Sprintf("%s %d %s", name, value, letters.String())), nil
}

func (o operand) letters() string {
	switch o.Kind {
	case "IdResultType":
		return "t"
	case "IdResult":
		return "r"
	case "MemoryAccess":
		return "m"
	case "ImageOperands":
		return "l" + o.Quantifier + "i*"
	case "PairIdRefIdRef":
		return "p*"
	case "PairLiteralIntegerIdRef":
		return "c*"
	case "PairIdRefLiteralInteger":
		return "l*"
	case "LiteralContextDependentNumber", "LiteralString", "Decoration", "ExecutionMode":
		if o.Quantifier == "" {
			return "ll*"
		}
		return "l*"
	}
	switch {
	case !strings.HasPrefix(o.Kind, "Id"):
		return "l" + o.Quantifier
	case strings.HasSuffix(o.Name, " Label") || o.Name == "Default":
		return "b"
	case o.Name == "Function" || o.Name == "Invoke":
		return "f"
	}
	return "i" + o.Quantifier
}
