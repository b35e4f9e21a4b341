package tfout

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Diagnostic is an error or a warning. The lines of code that Terraform
// quotes with it are never decoded.
type Diagnostic struct {
	Severity string
	Summary  string
	// Detail often quotes values. It is for matching, never for showing.
	Detail  string
	Address string
	Range   struct {
		Filename string
		Start    struct{ Line int }
	}
}

// IsError reports whether d is more than a warning.
func (d Diagnostic) IsError() bool { return d.Severity != "warning" }

// Errors returns the errors among diags, in a stable order.
func Errors(diags []Diagnostic) []Diagnostic {
	errs := slices.DeleteFunc(slices.Clone(diags), func(d Diagnostic) bool { return !d.IsError() })
	slices.SortFunc(errs, func(a, b Diagnostic) int {
		return cmp.Or(strings.Compare(a.Address, b.Address), strings.Compare(a.Range.Filename, b.Range.Filename),
			a.Range.Start.Line-b.Range.Start.Line, strings.Compare(a.Summary, b.Summary))
	})
	return errs
}

var (
	heading  = regexp.MustCompile(`(?m)^ *(Error|Warning): `)
	location = regexp.MustCompile(`(?m)^\s*on (\S.*?) line (\d+)`)
	snippet  = regexp.MustCompile(`(?m)^ *(?:on \S.* line \d+|\d+:).*`)
	styling  = regexp.MustCompile("\x1b\\[[0-9;]*m|[╷│╵]")
)

// ParseText finds the diagnostics in output that is meant for people. Text that
// has none becomes one error with its first line as the summary.
func ParseText(output []byte) []Diagnostic {
	text := strings.TrimSpace(styling.ReplaceAllString(string(output), ""))
	if strings.Contains(text, "goroutine ") {
		return []Diagnostic{{Summary: "the program crashed"}}
	}
	starts := heading.FindAllStringSubmatchIndex(text, -1)
	if len(starts) == 0 && text != "" {
		return []Diagnostic{textDiagnostic("error", text)}
	}
	var diags []Diagnostic
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		diags = append(diags, textDiagnostic(strings.ToLower(text[start[2]:start[3]]), text[start[1]:end]))
	}
	return diags
}

func textDiagnostic(severity, text string) Diagnostic {
	summary, detail, _ := strings.Cut(text, "\n")
	words := strings.Fields(snippet.ReplaceAllString(detail, ""))
	d := Diagnostic{Severity: severity, Summary: strings.TrimSpace(summary), Detail: strings.Join(words, " ")}
	if at := location.FindStringSubmatch(detail); at != nil {
		d.Range.Filename = at[1]
		d.Range.Start.Line, _ = strconv.Atoi(at[2])
	}
	return d
}

// subjects finds, in the detail of some of Terraform's own errors, the name of
// the thing that the error is about.
var subjects = regexp.MustCompile(`input variable ("[\w-]+")` +
	`|(?:versions for provider|while installing|[Ff]ailed to install|load the schema for provider|package for) ([\w.-]+/[\w./-]+)` +
	`|download module ("[\w-]+")` +
	`|(?:argument|attribute) (?:named )?("[\w-]+") is (?:required|not expected)`)

// maxSummary is the length at which a provider's summary is cut.
const maxSummary = 400

// Describe says what happened and where. scrub removes the known secrets, which
// a provider may have put into the summary.
func (d Diagnostic) Describe(scrub func(string) string) string {
	text, _, _ := strings.Cut(scrub(d.Summary), "\n")
	if runes := []rune(text); len(runes) > maxSummary {
		text = string(runes[:maxSummary]) + "…"
	}
	if match := subjects.FindStringSubmatch(d.Detail); match != nil {
		text += ": " + cmp.Or(match[1:]...)
	}
	if _, cue := causeOf(d); cue != "" && !strings.Contains(text, cue) {
		text += ": " + cue
	}
	if d.Range.Filename != "" {
		text += fmt.Sprintf(" (%s:%d)", shortPath(d.Range.Filename), d.Range.Start.Line)
	}
	return text
}

// shortPath drops the private folder from the path of a downloaded module.
func shortPath(path string) string {
	if _, rest, ok := strings.Cut(path, "/driftscan-"); ok {
		if _, rest, ok = strings.Cut(rest, "/modules/"); ok {
			return ".terraform/modules/" + rest
		}
	}
	return path
}
