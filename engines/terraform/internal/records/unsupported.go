package records

import (
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// The resources of these providers live in the state alone.
var providersWithoutReads = map[string]bool{
	"builtin/terraform": true, "hashicorp/random": true, "hashicorp/null": true, "hashicorp/time": true,
	"hashicorp/tls": true, "opentofu/random": true, "opentofu/null": true, "opentofu/time": true, "opentofu/tls": true,
}

// The providers of these types answer a read without asking the cloud.
var typesWithoutReads = map[string]bool{
	"aws_lambda_invocation": true, "aws_iot_logging_options": true,
}

// readsNothing reports whether a successful read of the object proves nothing.
func readsNothing(object tfout.Object) bool {
	_, provider, _ := strings.Cut(object.Provider, "/")
	return providersWithoutReads[provider] || typesWithoutReads[object.Type]
}
