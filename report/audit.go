package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/driftscan/driftscan/drift"
)

// AuditJSON writes an audit as JSON.
func AuditJSON(w io.Writer, audit *drift.Audit) error { return writeIndented(w, audit) }

// Audit writes an audit for people. opts may be nil.
func Audit(w io.Writer, audit *drift.Audit, opts *Options) error {
	byKind := map[drift.BlindSpotKind][]drift.BlindSpot{}
	unexplained := 0
	for _, spot := range audit.BlindSpots {
		byKind[spot.Kind] = append(byKind[spot.Kind], spot)
		if spot.Kind == drift.IgnoredChanges && !spot.Explained {
			unexplained++
		}
	}
	p := newPage(w, opts)
	p.line(detailIndent, span{bold, fmt.Sprintf("Audited %s: %d ignore_changes (%d without a comment), %d without a lock file, %s.",
		plural(audit.Targets, "target"), len(byKind[drift.IgnoredChanges]), unexplained, len(byKind[drift.NoLockFile]),
		plural(len(audit.ExpiredRules), "expired rule"))})
	for _, err := range audit.Errors {
		p.failure(err)
	}
	section := func(kind drift.BlindSpotKind, heading string, write func(drift.BlindSpot)) {
		for i, spot := range byKind[kind] {
			if i == 0 {
				p.newline()
				p.line(0, span{warning, heading})
			}
			write(spot)
		}
	}
	section(drift.IgnoredChanges, "ignore_changes: an apply makes such drift invisible", p.ignoredChanges)
	section(drift.NoLockFile, "No lock file: a scan may use other provider versions than the apply did", func(spot drift.BlindSpot) {
		p.line(detailIndent, label(yellow, "root"), span{plain, strings.Join(spot.Targets, ", ")})
	})
	section(drift.UnreadModule, "Not audited: these modules are not downloaded", func(spot drift.BlindSpot) {
		p.line(detailIndent, label(yellow, "module"), span{plain, strings.TrimSpace(spot.Address + "  " + position(spot.Source))})
	})
	p.ruleNotices(audit.ExpiredRules)
	return p.out.Flush()
}

func (p *page) ignoredChanges(spot drift.BlindSpot) {
	attributes, comment := strings.Join(spot.Attributes, ", "), span{yellow, "  no comment"}
	if spot.All {
		attributes = "all"
	}
	if spot.Explained {
		comment = span{dim, "  explained"}
	}
	p.line(detailIndent, severityLabel(spot.Severity), span{bold, spot.Address}, span{plain, "  " + attributes}, comment)
	p.line(detailIndent, label(plain, ""), span{dim, position(spot.Source) + "  in " + someOf(spot.Targets)})
}
