package hsa

import (
	"math"
	"strings"

	"github.com/urmock/urmock/ur/info"
)

// isaName returns AMD's name for the instruction set if the profile names the GPU as AMD does,
// such as "gfx90a". Any other GPU reports SPIR-V, which is what it runs.
func (a *agent) isaName() string {
	if name := ask(a, info.DeviceName); strings.HasPrefix(name, "gfx") {
		return "amdgcn-amd-amdhsa--" + name
	}
	return "spirv64-unknown-unknown"
}

func (b *backend) AgentIterateISAs(h Agent, callback func(ISA) error) error {
	a, err := b.find(uint64(h), agentTag, ErrInvalidAgent)
	if err != nil {
		return err
	}
	return walk(either(a, []ISA{ISA(a.handle(isaTag))}, nil), callback)
}

func (b *backend) ISAFromName(name string) (ISA, error) {
	agents, err := b.agents()
	if err != nil {
		return 0, err
	}
	for _, a := range agents {
		if a.isGPU && a.isaName() == name {
			return ISA(a.handle(isaTag)), a.Err
		}
	}
	return 0, ErrInvalidISAName
}

func (b *backend) ISAGetInfoAlt(h ISA, attribute Attribute) ([]byte, error) {
	a, err := b.find(uint64(h), isaTag, ErrInvalidISA)
	switch {
	case err != nil:
		return nil, err
	case !a.isGPU:
		return nil, ErrInvalidISA
	}
	return a.answer(a.isaFact(attribute))
}

func (a *agent) isaFact(attribute Attribute) []byte {
	switch attribute {
	case ISANameLength.Attribute:
		// Programs allocate this many bytes, so it counts the terminator, as AMD's runtime
		// does.
		return ISANameLength.Encode(uint32(len(ISAName.Encode(a.isaName()))))
	case ISAName.Attribute:
		return ISAName.Encode(a.isaName())
	case ISACallConventionCount.Attribute:
		return ISACallConventionCount.Encode(1)
	case ISACallConventionWavefrontSize.Attribute:
		return a.dispatchLimit(AgentWavefrontSize.Attribute)
	case ISACallConventionWavefrontsPerComputeUnit.Attribute:
		return a.dispatchLimit(AgentMaxWavesPerCU.Attribute)
	case ISAMachineModels.Attribute:
		return ISAMachineModels.Encode([2]bool{machineModelLarge: true})
	case ISAProfiles.Attribute:
		return ISAProfiles.Encode([2]bool{profileBase: true})
	case ISADefaultFloatRoundingModes.Attribute, ISABaseProfileDefaultFloatRoundingModes.Attribute:
		return ISADefaultFloatRoundingModes.Encode([3]bool{roundNear: true})
	case ISAFastF16Operation.Attribute:
		return a.dispatchLimit(AgentFastF16Operation.Attribute)
	case ISAWorkgroupMaxDim.Attribute:
		return a.dispatchLimit(AgentWorkgroupMaxDim.Attribute)
	case ISAWorkgroupMaxSize.Attribute:
		return a.dispatchLimit(AgentWorkgroupMaxSize.Attribute)
	case ISAGridMaxDim.Attribute:
		return a.dispatchLimit(AgentGridMaxDim.Attribute)
	case ISAGridMaxSize.Attribute:
		return ISAGridMaxSize.Encode(math.MaxUint32)
	case ISAFbarrierMaxSize.Attribute:
		return a.dispatchLimit(AgentFbarrierMaxSize.Attribute)
	}
	return nil
}
