package host

import (
	"context"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
)

// The fields for diagnostics in the replies to a provider's validation and configuration.
const validationDiagnostics, configureDiagnostics = 2, 1

type call struct {
	method  string
	request plugin.Message
}

// validateAndConfigure configures a process, after the validation that the host
// put off until now. Terraform validates each configuration twice, at first
// without its variables and on a connection that it never configures, and the
// AWS provider checks all of its own schemas each time.
func validateAndConfigure(ctx context.Context, p *plugin.Process, validation *call, configuration call) (plugin.Message, error) {
	var diagnostics plugin.Message
	if validation != nil {
		reply, err := p.Call(ctx, validation.method, validation.request)
		if err != nil {
			return nil, err
		}
		for f := range reply.Fields() {
			if f.Number == validationDiagnostics {
				diagnostics = diagnostics.With(configureDiagnostics, f.Bytes)
			}
		}
		if len(diagnostics.Errors(configureDiagnostics)) > 0 {
			return diagnostics, nil
		}
	}
	reply, err := p.Call(ctx, configuration.method, configuration.request)
	return append(diagnostics, reply...), err
}
