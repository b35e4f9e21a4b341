package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

// Prometheus writes gauges in the text exposition format. A target has series,
// and a resource has none, so their number stays small.
func Prometheus(w io.Writer, rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	var all []gauge
	declare := func(name, help string) gauge {
		all = append(all, gauge{"driftscan_" + name, help, map[string]float64{}})
		return all[len(all)-1]
	}
	declare("scan_finished_timestamp_seconds", "When the scan finished.").series[""] = float64(rep.FinishedAt.Unix())
	declare("scan_duration_seconds", "How long the scan took.").series[""] = rep.FinishedAt.Sub(rep.StartedAt).Seconds()
	declare("scan_failed", "1 if the scan failed anywhere.").flag("", rep.Failed())
	declare("scan_drifted", "1 if the scan found drift.").flag("", rep.Status() == drift.VerdictDrifted)
	declare("rule_notices", "Ignore rules that have expired or had no effect.").add("", len(rep.RuleNotices))
	var (
		info       = declare("target_info", "Always 1. It carries the target's labels.")
		drifted    = declare("target_drifted", "1 if the target has drifted.")
		failed     = declare("target_failed", "1 if the target failed, in whole or in part.")
		resources  = declare("resources", "Resources by status.")
		bySeverity = declare("drifted_resources", "Modified and deleted resources by severity.")
		byReason   = declare("not_checked_resources", "Resources that were not read, by reason.")
		planned    = declare("planned_changes", "Changes that an apply would make, in plan mode.")
		suppressed = declare("suppressed_differences", "Differences that are explained or ignored.")
	)
	for _, t := range worstFirst(rep.Results) {
		id := metricLabel("engine", t.Target.Engine) + metricLabel("target", t.Target.ID)
		info.flag(id+ownMetricLabels(t.Target.Labels), true)
		drifted.flag(id, t.verdict == drift.VerdictDrifted)
		failed.flag(id, t.Failed())
		for status, n := range byStatus(t.Counts()) {
			resources.add(id+metricLabel("status", string(status)), n)
		}
		counts := map[drift.Severity]int{drift.Low: 0, drift.Medium: 0, drift.High: 0}
		for _, res := range t.drifted {
			counts[resourceView{Resource: res}.severity()]++
		}
		for severity, n := range counts {
			bySeverity.add(id+metricLabel("severity", string(severity)), n)
		}
		for _, res := range t.unread {
			byReason.add(id+metricLabel("reason", string(res.Reason)), 1)
		}
		planned.add(id, t.Changes)
		suppressed.add(id, suppressedIn(*t.Result))
	}
	out := bufio.NewWriter(w)
	for _, g := range all {
		g.write(out)
	}
	return out.Flush()
}

// A gauge joins equal series, since one duplicate would fail a whole scrape.
type gauge struct {
	name, help string
	series     map[string]float64 // by the labels, each after a comma
}

func (g gauge) add(labels string, n int) { g.series[labels] += float64(n) }

func (g gauge) flag(labels string, isSet bool) {
	if g.add(labels, 0); isSet {
		g.series[labels] = 1
	}
}

func (g gauge) write(out *bufio.Writer) {
	fmt.Fprintf(out, "# HELP %s %s\n# TYPE %[1]s gauge\n", g.name, g.help)
	for _, labels := range slices.Sorted(maps.Keys(g.series)) {
		name := g.name
		if labels != "" {
			name += "{" + labels[1:] + "}"
		}
		fmt.Fprintln(out, name, strconv.FormatFloat(g.series[labels], 'f', -1, 64))
	}
}

var (
	labelValue  = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	notInLabels = regexp.MustCompile(`\W`)
)

func metricLabel(name, value string) string {
	return "," + name + `="` + labelValue.Replace(safetext.Inert(value)) + `"`
}

// ownMetricLabels keeps the first of any labels whose names become the same.
func ownMetricLabels(labels map[string]string) (text string) {
	seen := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if name := "label_" + notInLabels.ReplaceAllString(key, "_"); !seen[name] {
			seen[name] = true
			text += metricLabel(name, labels[key])
		}
	}
	return text
}
