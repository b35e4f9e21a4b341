package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/driftscan/driftscan/drift"
)

// ReadJSON reads a report that [JSON] wrote. Writing it again gives the same
// bytes. Fields that it does not know are dropped.
//
// It refuses whatever it might misread as clean: another schema version, a
// status that it does not know, and a verdict that the records do not bear out.
func ReadJSON(r io.Reader) (*drift.Report, error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("reading the report: %w", err)
	}
	if err := checkVersion(data); err != nil {
		return nil, err
	}
	var saved savedReport
	if err := json.Unmarshal(data, &saved); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("not a valid driftscan report: %s cannot be a JSON %s", wrong.Field, wrong.Value)
		}
		return nil, fmt.Errorf("not a valid driftscan report: %w", err)
	}
	rep, err := saved.checked()
	if err != nil {
		return nil, fmt.Errorf("not a valid driftscan report: %w", err)
	}
	return rep, nil
}

func checkVersion(data []byte) error {
	var head struct {
		Version *json.RawMessage `json:"schema_version"`
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	err := dec.Decode(&head)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("the report is not JSON: at byte %d: %w", syntax.Offset, err)
	}
	var version int
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the report is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the report is truncated: it ends after %d bytes, inside its JSON", len(data))
	case err != nil:
		return errors.New("not a driftscan report: the JSON is not an object")
	case head.Version == nil:
		return errors.New("not a driftscan report: it has no schema_version")
	case json.Unmarshal(*head.Version, &version) != nil || version < 1:
		return errors.New("not a driftscan report: its schema_version is not a whole number above 0")
	case version > drift.SchemaVersion:
		return fmt.Errorf("the report has schema_version %d and this program reads up to %d: use a newer driftscan", version, drift.SchemaVersion)
	case len(bytes.TrimSpace(data[dec.InputOffset():])) > 0:
		return fmt.Errorf("more text follows the report, after byte %d: a file holds one report", dec.InputOffset())
	}
	return nil
}

// A savedReport also keeps the verdicts, which a drift.Report derives.
type savedReport struct {
	drift.Report
	Verdict drift.Verdict `json:"status"`
	Saved   []struct {
		drift.Result
		Verdict drift.Verdict `json:"status"`
	} `json:"results"`
}

func (s *savedReport) checked() (*drift.Report, error) {
	if s.Saved == nil {
		return nil, errors.New("it has no results")
	}
	rep := &s.Report
	for _, saved := range s.Saved {
		if err := checkResult(saved.Result, saved.Verdict); err != nil {
			return nil, fmt.Errorf("target %q: %w", saved.Target.ID, err)
		}
		rep.Results = append(rep.Results, saved.Result)
	}
	return rep, checkVerdict(s.Verdict, rep.Status())
}

func checkResult(result drift.Result, stated drift.Verdict) error {
	for _, res := range result.Resources {
		switch {
		case res.Status == drift.InSync && len(res.Differences) > 0:
			return fmt.Errorf("resource %q is IN_SYNC and has differences", res.Address)
		case res.Status != drift.InSync && res.Status != drift.NotChecked && !res.Status.Drifted():
			return fmt.Errorf("resource %q has the unknown status %q", res.Address, res.Status)
		}
	}
	return checkVerdict(stated, result.Status())
}

func checkVerdict(stated, derived drift.Verdict) error {
	if stated != derived {
		return fmt.Errorf("its status is %q, but its records make it %s", stated, derived)
	}
	return nil
}
