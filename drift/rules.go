package drift

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Rules say which drift is accepted, and how the rest is ranked. The zero value
// ignores nothing and ranks by the built-in table.
type Rules struct {
	Ignore []IgnoreRule
	// Severity comes before the built-in table. The first rule that fits decides.
	Severity []SeverityRule
}

// Validate returns an error of the kind [ErrConfiguration] for the first rule
// that is incomplete.
func (r Rules) Validate() error {
	for i, rule := range r.Ignore {
		if err := rule.validate(); err != nil {
			return located(err, rule.name(i))
		}
	}
	for i, rule := range r.Severity {
		if err := rule.validate(); err != nil {
			return located(err, cmp.Or(rule.Source, fmt.Sprintf("severity rule %d", i+1)))
		}
	}
	return nil
}

func located(err *Error, where string) *Error {
	err.Message = where + ": " + err.Message
	return err
}

// Apply runs the passes that need the whole estate: claims, then ignore rules,
// then severity and fingerprints. [Scanner.Scan] and [Merge] end with it. Call it
// yourself on a report that you have edited, also a decoded one. It only ever
// suppresses: what an earlier call suppressed stays so.
//
// Rules expire by the report's StartedAt. If they are not valid, Apply changes nothing.
func (r *Report) Apply(rules Rules) error {
	if err := rules.Validate(); err != nil {
		return err
	}
	r.Results, r.RuleNotices = rules.compile(r.StartedAt).apply(r.Results)
	return nil
}

// compiledRules are read only, so that targets can share them.
type compiledRules struct {
	ignore           []ignorer
	severity         []SeverityRule
	ignoring, rating *sieve // of those two
}

func (r Rules) compile(at time.Time) compiledRules {
	c := compiledRules{severity: r.Severity}
	var ignoring, rating []*matcher
	for i, rule := range r.Ignore {
		c.ignore = append(c.ignore, newIgnorer(rule, i, at))
		ignoring = append(ignoring, c.ignore[i].matcher)
	}
	for _, rule := range r.Severity {
		rating = append(rating, rule.compile())
	}
	c.ignoring, c.rating = newSieve(ignoring), newSieve(rating)
	return c
}

// apply leaves the results that it is given as they are.
func (c compiledRules) apply(results []Result) ([]Result, []RuleNotice) {
	results = slices.Clone(results)
	for i := range results {
		results[i].Resources = slices.Clone(results[i].Resources)
	}
	suppressClaimed(results)
	notices := suppressIgnored(results, c.ignore, c.ignoring)
	rater := newRater(c.severity)
	for _, result := range results {
		rules := c.rating.in(result.Target)
		for i := range result.Resources {
			if res := &result.Resources[i]; res.Status.Drifted() {
				res.Severity = rater.severityOf(res, rules)
				if res.Fingerprint == "" {
					res.Fingerprint = fingerprint(result.Target, *res)
				}
			} else if res.Unmanaged() {
				res.Severity = rater.severityOf(res, rules)
			}
		}
	}
	return results, notices
}

// suppress moves the differences for which explain returns true to Suppressed.
// explain may edit the difference that it is given.
func (r *Resource) suppress(explain func(*Difference) bool) {
	diffs := slices.Clone(r.Differences)
	gone, kept := []Difference(nil), diffs[:0]
	for i := range diffs {
		if explain(&diffs[i]) {
			gone = append(gone, diffs[i])
		} else {
			kept = append(kept, diffs[i])
		}
	}
	if len(gone) == 0 {
		return
	}
	if len(kept) == 0 {
		kept = nil // as in a decoded report
	}
	r.Differences, r.Suppressed = kept, slices.Concat(r.Suppressed, gone)
	// By key too, so that the order is the same whether a shard or the merge met a claim.
	slices.SortStableFunc(r.Suppressed, func(a, b Difference) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Key, b.Key)) })
	r.Remedy, r.Fingerprint = r.Remedy.without(gone, kept), ""
	if len(kept) == 0 && r.Status.Drifted() {
		r.Status, r.Reason, r.Severity = InSync, "", ""
	}
}
