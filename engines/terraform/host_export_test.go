package terraform

// ReadRate returns the reads a second that the provider host allows now.
func (e *Engine) ReadRate() float64 { return e.limits.Reads.Rate() }

// LoseSockets has the engine act as it does on Windows.
func (e *Engine) LoseSockets() { e.hasSockets = false }
