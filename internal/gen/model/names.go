package model

import (
	"regexp"
	"strings"
)

// spellings are the words that Go does not write in title case.
var spellings = func() map[string]string {
	words := map[string]string{}
	for word := range strings.FieldsSeq(`
		API CPU CUDA DMA DX11 DX12 ESIMD EU EUs FD FMA FP FPGA GPU HIP HW ID IL IP IPC LUID MCA NaN NT NUMA OpenCL
		P2P PCI PSU SIMD SLM SW TBD USM UUID VPU AMDGCN NVPTX64 SPIRV32 SPIRV64
		SRGB ABGR ARGB BGRA RA RG RGB RGBA RGBX RGX RX SRGBA 1D 2D 3D Image1D Image2D Image3D Fill2D Memcpy2D`) {
		words[strings.ToUpper(word)] = word
	}
	return words
}()

// camel turns snake case into an exported Go name.
func camel(snake string) string {
	var name strings.Builder
	afterDigit := false
	for word := range strings.SplitSeq(strings.ToUpper(snake), "_") {
		switch spelt, special := spellings[word]; {
		case special:
			name.WriteString(spelt)
		case word == "UR" || word == "":
			continue
		case afterDigit && isDigit(word[0]):
			name.WriteString("_" + word)
		default:
			name.WriteString(word[:1] + strings.ToLower(word[1:]))
		}
		afterDigit = isDigit(word[len(word)-1])
	}
	return name.String()
}

// GoName returns the Go spelling of a C name.
func GoName(c string) string { return camel(c) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// typeName returns the Go name of a UR type.
func typeName(c string) string {
	c = strings.TrimSuffix(strings.Replace(c, "ur_exp_", "ur_", 1), "_t")
	if !strings.HasSuffix(c, "native_handle") {
		c = strings.TrimSuffix(c, "_handle")
	}
	if c == "ur_win32" {
		return "Win32Handle"
	}
	if strings.HasSuffix(c, "_flag") {
		c += "s"
	}
	return camel(c)
}

// constantName returns the Go name of an enumerator or a string constant.
func constantName(c string) string {
	if rest, ok := strings.CutPrefix(c, "UR_RESULT_ERROR_"); ok {
		return "Err" + camel(rest)
	}
	return camel(strings.NewReplacer("UR_EXP_", "", "UR_RESULT_", "", "_UR_PEER_", "_").Replace(c))
}

var (
	hungarian = regexp.MustCompile(`^(?:pp|ph|pfn|p|h)([A-Z])`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)
	retAffix  = regexp.MustCompile(`^Ret([A-Z])|Ret$`)
)

// varNames returns the names of a C parameter as a Go field and as a Go parameter.
func varNames(c string) (field, local string) {
	c = retAffix.ReplaceAllString(hungarian.ReplaceAllString(c, "$1"), "$1")
	snake := wordStart.ReplaceAllString(c, "$1${3}_$2$4")
	first, rest, _ := strings.Cut(snake, "_")
	return camel(snake), strings.ToLower(first) + camel(rest)
}
