package exec

import "github.com/urmock/urmock/internal/device/launch"

// Parts returns how many parts a launch would be split into, or 0 if it cannot run.
func Parts(k launch.Kernel, l *launch.Launch) int {
	c, err := k.(*kernel).compile(l)
	if err != nil {
		return 0
	}
	return int(max(1, c.parts(l)))
}

// HasMachineCode reports whether launches of some shape have been compiled to machine code so far.
func HasMachineCode(k launch.Kernel, l *launch.Launch) bool {
	c, err := k.(*kernel).compile(l)
	return err == nil && (c.rowTier.compiled != nil || c.loneTier.compiled != nil)
}

// Widen makes launches of some shape run as those of a kernel with much to do, and returns how
// many work-groups a batch then has.
func Widen(k launch.Kernel, l *launch.Launch) int {
	c, err := k.(*kernel).compile(l)
	if err != nil {
		return 0
	}
	c.work.Store(muchWork)
	return c.widened(l).Groups
}
