package sim

import "github.com/urmock/urmock/internal/device/launch"

// DebugWith gives a debugger each launch of a SPIR-V kernel. Call it before the machine is used.
func (f friends) DebugWith(debugger launch.Debugger) { f.machine.debugger = debugger }
