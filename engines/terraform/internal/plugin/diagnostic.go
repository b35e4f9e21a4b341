package plugin

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// The fields of a diagnostic, and the value of its severity for a warning.
const (
	fieldSeverity, fieldSummary, fieldDetail = 1, 2, 3
	severityWarning                          = 2
)

// Errors returns the errors among the diagnostics in a field of a reply.
func (m Message) Errors(number protowire.Number) []tfout.Diagnostic {
	var errs []tfout.Diagnostic
	for f := range m.Fields() {
		if f.Number == number && f.Bytes.Get(fieldSeverity).Varint != severityWarning {
			errs = append(errs, tfout.Diagnostic{
				Severity: "error", Summary: string(f.Bytes.Get(fieldSummary).Bytes), Detail: string(f.Bytes.Get(fieldDetail).Bytes),
			})
		}
	}
	return errs
}

// Warning returns a diagnostic.
func Warning(summary string) Message {
	m := protowire.AppendVarint(protowire.AppendTag(nil, fieldSeverity, protowire.VarintType), severityWarning)
	return Message(m).With(fieldSummary, []byte(summary))
}
