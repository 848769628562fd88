package ur

// A read that does not block leaves its destination to the device, which may be
// filling it on another goroutine. Whatever copies or prints a call must not look.

// Pending returns Dst if the call returns before that is filled.
func (p *EnqueueMemBufferReadParams) Pending() []byte { return unless(p.BlockingRead, p.Dst) }

// Pending returns Dst if the call returns before that is filled.
func (p *EnqueueDeviceGlobalVariableReadParams) Pending() []byte {
	return unless(p.BlockingRead, p.Dst)
}

// Pending returns Dst if the call returns before that is filled.
func (p *EnqueueReadHostPipeParams) Pending() []byte { return unless(p.Blocking, p.Dst) }

// Pending returns Dst, which is filled whenever the command buffer runs.
func (p *CommandBufferAppendMemBufferReadExpParams) Pending() []byte { return p.Dst }

func unless(filled bool, dst []byte) []byte {
	if filled {
		return nil
	}
	return dst
}
