package hsa

// API has a method for each function that is covered, named as in C without "hsa_" or
// "hsa_amd_". Errors are [Status] values.
//
// A query returns the bytes that C would get, which [Get] decodes. A walk ends at the
// first error of its callback, [InfoBreak] included, and returns it.
type API interface {
	// Init finds the agents. Its calls are counted, and each needs a ShutDown.
	Init() error
	// ShutDown undoes one Init, or returns [ErrNotInitialized].
	ShutDown() error
	// StatusString describes a status.
	StatusString(status Status) (text string, err error)
	// SystemGetInfo answers a query about the whole machine.
	SystemGetInfo(attribute Attribute) (value []byte, err error)

	// IterateAgents walks the profile's CPUs and then its GPUs. A profile without a CPU gets one.
	IterateAgents(callback func(Agent) error) error
	// AgentGetInfo answers from the device's profile.
	AgentGetInfo(agent Agent, attribute Attribute) (value []byte, err error)

	// AgentIterateMemoryPools walks an agent's pools, which can be asked about but not allocated from.
	AgentIterateMemoryPools(agent Agent, callback func(MemoryPool) error) error
	// MemoryPoolGetInfo answers a query about a pool.
	MemoryPoolGetInfo(pool MemoryPool, attribute Attribute) (value []byte, err error)
	// AgentMemoryPoolGetInfo says how an agent can reach a pool.
	AgentMemoryPoolGetInfo(agent Agent, pool MemoryPool, attribute Attribute) (value []byte, err error)

	// AgentIterateISAs walks a GPU's one instruction set. A CPU has none.
	AgentIterateISAs(agent Agent, callback func(ISA) error) error
	// ISAFromName returns the instruction set of the first GPU that has that name for it, or [ErrInvalidISAName].
	ISAFromName(name string) (isa ISA, err error)
	// ISAGetInfoAlt answers a query about an instruction set.
	ISAGetInfoAlt(isa ISA, attribute Attribute) (value []byte, err error)
}
