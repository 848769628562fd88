package scenario

// WithLimits returns options with lower limits on memory and output, in bytes.
func WithLimits(memory, output int) Options { return Options{memoryLimit: memory, outputLimit: output} }
