package report

import (
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

var (
	//go:embed assets/page.html
	pageSource string
	//go:embed assets/page.css
	pageStyle string
	//go:embed assets/page.js
	pageScript string

	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })
)

// maxFallback bounds the text that stands in for the list where scripts are blocked.
const maxFallback = 100_000

type htmlPage struct {
	Policy string
	Style  template.CSS
	Script template.JS
	Data   template.JS

	Verdict                    drift.Verdict
	Headline, Closing, Started string
	Counts                     drift.Counts
	Drifted, Checked, Total    int
	Severities                 []htmlSeverity
	Reasons                    []htmlReason
	Failures                   []htmlBlock
	Targets                    []htmlTarget
	Planned                    []string
	Notices, Fallback          string
}

type htmlSeverity struct {
	Name  drift.Severity
	Count int
}

type htmlReason struct {
	Name, Text string
	Count      int
	IsFailure  bool
}

type htmlBlock struct{ Title, Text string }

type htmlTarget struct {
	Name, Engine, Counts, Aside string
	Verdict                     drift.Verdict
}

// HTML writes one page that needs no other file and no network. It can be
// filtered and searched, and follows the reader's light or dark setting.
func HTML(w io.Writer, rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	targets := worstFirst(rep.Results)
	findings := findingsIn(targets)
	// Marshal escapes < and >, so no value can end the script element.
	data, err := json.Marshal(htmlRows(targets, findings))
	if err != nil {
		return err
	}
	// A browser hashes the text with Unix line endings, whatever a checkout has.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	counts := rep.Counts()
	p := htmlPage{
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s", policyHash(style), policyHash(script)),
		Style:  template.CSS(style), Script: template.JS(script), Data: template.JS(data),
		Verdict: rep.Status(), Headline: Headline(rep), Closing: closing(rep), Started: timeText(rep.StartedAt),
		Counts: counts, Drifted: len(findings), Checked: counts.InSync + counts.Modified + counts.Deleted,
		Severities: []htmlSeverity{{Name: drift.High}, {Name: drift.Medium}, {Name: drift.Low}},
		Notices:    noticeLines(rep.RuleNotices).String(), Fallback: htmlFallback(findings),
	}
	p.Total = p.Checked + counts.NotChecked
	for _, f := range findings {
		severity := resourceView{Resource: f.Resource}.severity()
		p.Severities[slices.IndexFunc(p.Severities, func(s htmlSeverity) bool { return s.Name == severity })].Count++
	}
	for _, f := range failuresIn(rep, targets) {
		p.Failures = append(p.Failures, htmlBlock{f.title, f.lines.String()})
	}
	var unread []*drift.Resource
	for _, t := range targets {
		unread = append(unread, t.unread...)
		p.Targets = append(p.Targets, htmlTarget{safetext.Inert(targetName(t.Target)), safetext.Inert(t.Target.Engine), targetCounts(t.Result), t.asideLines().String(), t.verdict})
		if t.OtherChanges() > 0 {
			p.Planned = append(p.Planned, t.otherChangesText())
		}
	}
	for _, group := range grouped(unread, reasonOf) {
		reason := group[0].Reason
		p.Reasons = append(p.Reasons, htmlReason{safetext.Inert(string(reason)), reasonTexts[reason], len(group), reason.IsFailure()})
	}
	return pageTemplate().Execute(w, p)
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func htmlFallback(findings []finding) string {
	var text strings.Builder
	for i, f := range findings {
		if text.Len() > maxFallback {
			fmt.Fprintf(&text, "and %d more\n", len(findings)-i)
			break
		}
		view := viewResource(f.Resource)
		fmt.Fprintf(&text, "%s\n%s\n\n", view.title(*f.target), view.lines())
	}
	return text.String()
}
