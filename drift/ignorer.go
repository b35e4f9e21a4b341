package drift

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// An ignorer is a compiled IgnoreRule, and what it has met in one pass.
type ignorer struct {
	*matcher
	pin    Value
	why    string
	notice RuleNotice

	used, unpinnable bool
}

func newIgnorer(rule IgnoreRule, index int, at time.Time) ignorer {
	notice := RuleNotice{
		Source: rule.name(index), Expires: rule.Expires.UTC(),
		Match: scrubCredentials(rule.String()), Reason: scrubCredentials(strings.TrimSpace(rule.Reason)),
	}
	why := "ignored"
	if !rule.Expires.IsZero() {
		why += " until " + notice.Expires.Format(time.DateOnly)
		if at.After(rule.Expires) {
			notice.Problem = RuleExpired
		}
	}
	return ignorer{matcher: rule.compile(), pin: rule.Value, why: why + ": " + notice.Reason, notice: notice}
}

// suppressIgnored applies the rules, and returns those that need attention.
func suppressIgnored(results []Result, rules []ignorer, s *sieve) (notices []RuleNotice) {
	rules = slices.Clone(rules)
	for i := 0; i < len(results) && len(rules) > 0; i++ {
		ignoreIn(&results[i], rules, s.in(results[i].Target))
	}
	for _, rule := range rules {
		switch {
		case rule.unpinnable:
			rule.notice.Problem = RuleUnpinnable
		case !rule.used:
			rule.notice.Problem = cmp.Or(rule.notice.Problem, RuleUnused)
		default:
			continue
		}
		notices = append(notices, rule.notice)
	}
	return notices
}

func (rule *ignorer) isExpired() bool { return rule.notice.Problem == RuleExpired }

func ignoreIn(result *Result, rules []ignorer, s *sifter) {
	for i := range result.Resources {
		res := &result.Resources[i]
		if res.Failed() || !res.Status.Drifted() && !res.Planned && len(res.Suppressed) == 0 && !res.Unmanaged() {
			continue
		}
		var own ignorers
		for _, j := range s.fitting(res) {
			if !rules[j].isExpired() {
				own = append(own, &rules[j])
			}
		}
		if len(own) == 0 {
			continue
		}
		own.applyToResource(res)
		if res.Planned && !res.Status.Drifted() && result.Changes > 0 && slices.ContainsFunc(res.Suppressed, isIgnored) {
			res.Planned = false
			result.Changes--
			result.IgnoredChanges++
		}
	}
	// Only a rule for the whole target reaches the changes that have no record.
	for _, j := range s.general {
		rule := &rules[j]
		if rule.kind == nil && rule.address == nil && rule.path == nil && result.Changes+result.IgnoredChanges > 0 && !rule.isExpired() {
			result.Changes, result.IgnoredChanges, rule.used = 0, result.IgnoredChanges+result.Changes, true
		}
	}
}

func isIgnored(d Difference) bool { return d.Ignored }

type ignorers []*ignorer

func (rules ignorers) applyToResource(res *Resource) {
	if res.Reason == ReasonUnmanaged {
		rules.applyToUnmanaged(res)
		return
	}
	// A rule is also in use if an earlier pass applied it, or a claim came first.
	res.Suppressed = slices.Clone(res.Suppressed)
	for i := range res.Suppressed {
		if d := &res.Suppressed[i]; (d.Ignored || d.Key != "") && rules.first(*d) != nil {
			d.Ignored = true
		}
	}

	// Where no difference stands for the finding, one with an empty path keeps it visible.
	isGone := res.Status == Deleted || res.Reason == ReasonNotApplied
	if isGone || len(res.Differences) == 0 {
		whole := Difference{Kind: NotEqual}
		if isGone {
			whole.Kind = Remove
		}
		isOpen := res.Status.Drifted() || res.Planned && !slices.ContainsFunc(res.Suppressed, isIgnored)
		if !isOpen || rules.first(whole) == nil {
			return
		}
		res.Differences = append([]Difference{whole}, res.Differences...)
	}
	res.suppress(func(d *Difference) bool {
		rule := rules.first(*d)
		if rule != nil {
			d.Why, d.Ignored = rule.why, true
		}
		return rule != nil
	})
}

// applyToUnmanaged accepts the resource as a whole, and leaves its status: it was not read.
func (rules ignorers) applyToUnmanaged(res *Resource) {
	whole := Difference{Kind: Add, Ignored: true}
	if rule := rules.first(whole); rule != nil && res.Unmanaged() {
		whole.Why = rule.why
		res.Suppressed, res.Severity = []Difference{whole}, ""
	}
}

// first returns the first rule that accepts d, and marks all that do as used.
func (rules ignorers) first(d Difference) (first *ignorer) {
	names := pathNames(d)
	for _, rule := range rules {
		if !rule.fitsPath(names) {
			continue
		}
		if !rule.pin.IsZero() {
			accepted, isShown := pinAccepts(rule.pin, d)
			rule.unpinnable = rule.unpinnable || !isShown
			if !accepted {
				continue
			}
		}
		rule.used, first = true, cmp.Or(first, rule)
	}
	return first
}
