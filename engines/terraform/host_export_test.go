package terraform

// ReadRate returns the reads a second that the provider host allows now.
func (e *Engine) ReadRate() float64 { return e.pacer.Rate() }
