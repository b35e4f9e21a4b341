package tfout

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A Stream is what plan -json reported. Its addresses are those after moves.
type Stream struct {
	// Started and Completed count the reads of each address. An address with
	// deposed objects has several.
	Started, Completed map[string]int
	// Drift holds the action, update or delete, of each instance that differs.
	Drift map[string]string
	// Moves maps an address in the state to its new one.
	Moves map[string]string
	// Summarised is set once the summary has come, which follows all of Drift.
	Summarised bool
	// Interrupted is set if the plan was stopped. It then claims no drift.
	Interrupted bool
	Diagnostics []Diagnostic
}

type message struct {
	Type   string
	Text   string `json:"@message"`
	Hook   struct{ Resource resourceRef }
	Change struct {
		Resource resourceRef
		Previous resourceRef `json:"previous_resource"`
		Action   string
	}
	Diagnostic Diagnostic
}

type resourceRef struct{ Addr string }

// ParseStream decodes the output of plan -json. It skips lines that are not
// messages, and messages of unknown types.
func ParseStream(data []byte) *Stream {
	s := &Stream{Started: map[string]int{}, Completed: map[string]int{}, Drift: map[string]string{}, Moves: map[string]string{}}
	for line := range bytes.Lines(data) {
		var m message
		if json.Unmarshal(line, &m) == nil {
			s.add(m)
		}
	}
	return s
}

func (s *Stream) add(m message) {
	if previous := m.Change.Previous.Addr; previous != "" {
		s.Moves[previous] = m.Change.Resource.Addr
	}
	switch m.Type {
	case "refresh_start":
		s.Started[m.Hook.Resource.Addr]++
	case "refresh_complete":
		s.Completed[m.Hook.Resource.Addr]++
	case "resource_drift":
		if action := m.Change.Action; action != "move" && action != "noop" {
			s.Drift[m.Change.Resource.Addr] = action
		}
	case "change_summary":
		s.Summarised = true
	case "diagnostic":
		s.Diagnostics = append(s.Diagnostics, m.Diagnostic)
		s.Interrupted = s.Interrupted || strings.Contains(m.Diagnostic.Summary, "execution halted")
	case "log":
		s.Interrupted = s.Interrupted || strings.Contains(m.Text, "nterrupt")
	}
}
