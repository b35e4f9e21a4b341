package report

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/internal/safetext"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Seconds float64      `xml:"time,attr"`
	Suites  []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Out       string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each target and a case for each resource. Drift is
// a failure, a failed read is an error, and what else was not checked is skipped.
func JUnit(w io.Writer, rep *drift.Report) error {
	if rep == nil {
		return errNilReport
	}
	all := junitSuites{Name: "driftscan", Seconds: rep.FinishedAt.Sub(rep.StartedAt).Seconds()}
	add := func(name string, cases []junitCase, out lines) {
		suite := junitSuite{Name: safetext.Inert(name), Timestamp: rep.StartedAt.UTC().Format("2006-01-02T15:04:05"), Cases: cases, Out: junitOutput(out)}
		for i, c := range cases {
			cases[i].Class = suite.Name
			suite.count(c)
			all.count(c)
			if c.Skipped != nil {
				suite.Skipped++
			}
		}
		all.Suites = append(all.Suites, suite)
	}
	if note := shardNote(rep); note != "" {
		add("shard", []junitCase{{Name: "(other shards)", Skipped: &junitProblem{Message: note}}}, nil)
	}
	if rep.Error != nil || len(rep.RuleNotices) > 0 {
		add("driftscan", junitError(rep.Error), noticeLines(rep.RuleNotices))
	}
	for _, t := range worstFirst(rep.Results) {
		cases := junitError(t.Error)
		if t.OtherChanges() > 0 {
			cases = append(cases, junitCase{Name: "(plan)", Failure: &junitProblem{Message: t.otherChangesText(), Type: "planned"}})
		}
		for i := range t.Resources {
			cases = append(cases, junitResource(t, viewResource(&t.Resources[i])))
		}
		if len(cases) == 0 {
			cases = []junitCase{{Name: "(scan)", Skipped: &junitProblem{Message: "nothing could be checked"}}}
		}
		add(targetName(t.Target), cases, t.asideLines())
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	}
	return err
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	if c.Failure != nil {
		n.Failures++
	} else if c.Error != nil {
		n.Errors++
	}
}

func junitError(err *drift.Error) []junitCase {
	if err == nil {
		return nil
	}
	var text lines
	text.failure(err)
	return []junitCase{{Name: "(scan)", Error: &junitProblem{safetext.Inert(err.Message), safetext.Inert(string(err.Kind)), text.String()}}}
}

func junitResource(t target, r resourceView) junitCase {
	c := junitCase{Name: safetext.Inert(r.Address), File: safetext.Inert(r.Source.File), Line: r.Source.Line}
	switch {
	case r.Status.Drifted():
		c.Failure = &junitProblem{r.title(t), string(r.Status), r.lines().String()}
	case r.Status == drift.InSync:
		c.Out = junitOutput(r.lines())
	default:
		problem := &junitProblem{Message: safetext.Inert(strings.TrimSuffix(string(r.Reason)+": "+reasonTexts[r.Reason], ": ")), Text: r.lines().String()}
		if r.Failed() {
			c.Error = problem
		} else {
			c.Skipped = problem
		}
	}
	return c
}

// In a test's output, Jenkins and GitLab take [[ATTACHMENT|path]] for a file to publish.
func junitOutput(l lines) string {
	return strings.ReplaceAll(l.String(), "[[ATTACHMENT", `[\x5bATTACHMENT`)
}
