package jit

import "github.com/urmock/urmock/internal/compute/spirv"

func elementary(spirv.Std, bool, vector, vector) vector { return vector{} }
