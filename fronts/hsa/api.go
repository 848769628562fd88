package hsa

// API has a method for each function that is covered, named as in C without "hsa_" or
// "hsa_amd_". Errors are [Status] values.
//
// A query returns the bytes that C would get, which [Get] decodes. A walk ends at the
// first error of its callback, [InfoBreak] included, and returns it.
type API interface {
	Init() error
	ShutDown() error
	StatusString(status Status) (text string, err error)
	SystemGetInfo(attribute Attribute) (value []byte, err error)

	IterateAgents(callback func(Agent) error) error
	AgentGetInfo(agent Agent, attribute Attribute) (value []byte, err error)

	AgentIterateMemoryPools(agent Agent, callback func(MemoryPool) error) error
	MemoryPoolGetInfo(pool MemoryPool, attribute Attribute) (value []byte, err error)
	AgentMemoryPoolGetInfo(agent Agent, pool MemoryPool, attribute Attribute) (value []byte, err error)

	AgentIterateISAs(agent Agent, callback func(ISA) error) error
	ISAFromName(name string) (isa ISA, err error)
	ISAGetInfoAlt(isa ISA, attribute Attribute) (value []byte, err error)
}
