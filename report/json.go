package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// JSON writes every record of the report, as docs/report.schema.json describes.
func JSON(w io.Writer, rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	return writeIndented(w, rep)
}

func writeIndented(w io.Writer, document any) error {
	data, err := json.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = w.Write(inertJSON(data))
	}
	return err
}

// inertJSON returns the same JSON in a form that no terminal or CI log obeys, and ends the line.
func inertJSON(data []byte) []byte {
	return append(escapeHidden(safetext.LogCommand.ReplaceAll(data, []byte(`#\u0023$1`))), '\n')
}

// escapeHidden escapes what encoding/json lets through to a terminal, such as
// C1 controls and bidi overrides. In valid JSON they occur only inside strings.
func escapeHidden(data []byte) []byte {
	var out []byte
	for {
		// U+FFFD is escaped as well, because that is how an invalid byte was
		// written before the report was read back.
		i := bytes.IndexFunc(data, func(r rune) bool { return r > '~' && (safetext.IsHidden(r) || r == utf8.RuneError) })
		if i < 0 && out == nil {
			return data
		} else if i < 0 {
			return append(out, data...)
		}
		r, size := utf8.DecodeRune(data[i:])
		out = append(out, data[:i]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
		data = data[i+size:]
	}
}
