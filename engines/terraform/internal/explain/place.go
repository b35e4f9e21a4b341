package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/awsname"
	"github.com/driftscan/driftscan/internal/claim"
)

// place tells each finding where its object lives. One that names no region has
// that of its provider configuration, if all the others of that agree on it.
func (e *estate) place(findings []Finding) {
	regions := map[string]string{}
	for _, o := range e.objects {
		if known, seen := regions[o.provider]; o.provider != "" && o.scope.Region != "" {
			if regions[o.provider] = o.scope.Region; seen && known != o.scope.Region {
				regions[o.provider] = ""
			}
		}
	}
	for i, o := range e.objects {
		if !strings.HasPrefix(o.Type, "aws_") {
			continue
		}
		findings[i].Account, findings[i].Region = o.scope.Account, o.scope.Region
		if o.scope.Region == "" {
			findings[i].Region = regions[o.provider]
		}
	}
}

// worldwide matches the names that mean the same in every account and region.
var worldwide = regexp.MustCompile(`^(?:arn:[^:]*:[^:]*:[^:]*:\d{12}:|https?://)|^[a-z-]+-[0-9a-f]{8,17}$|^[0-9a-f-]{36}$|^Z[A-Z0-9]{9,}$`)

// livesBeside reports whether a plain name means the same to both objects.
func livesBeside(a, b *object) bool {
	switch {
	case a.scope.Region != "" && b.scope.Region != "" && a.scope.Region != b.scope.Region:
		return false
	case a.scope.Account != "" && b.scope.Account != "":
		return a.scope.Account == b.scope.Account
	case a.provider != "" && a.provider == b.provider:
		return true
	}
	return a.scope.Account == b.scope.Account && !a.aliased && !b.aliased
}

// locate gives each object its account and region. One that does not name its
// account has that of its provider configuration, or of the whole root, if that
// is a single one.
func (e *estate) locate(callers []string) {
	const several = "several"
	byProvider, ofRoot := map[string]string{}, ""
	join := func(known, account string) string {
		if known == "" || known == account {
			return account
		}
		return several
	}
	for _, account := range callers {
		ofRoot = join(ofRoot, account)
	}
	for _, o := range e.objects {
		if !strings.HasPrefix(o.Type, "aws_") {
			continue
		}
		if o.scope = ownScope(o); o.scope.Account != "" {
			byProvider[o.provider] = join(byProvider[o.provider], o.scope.Account)
			ofRoot = join(ofRoot, o.scope.Account)
		}
	}
	for _, o := range e.objects {
		if o.scope.Account != "" || o.provider == "" {
			continue
		}
		account := byProvider[o.provider]
		if account == "" && !o.aliased {
			account = ofRoot
		}
		if awsname.IsAccount(account) {
			o.scope.Account = account
		}
	}
}

func ownScope(o *object) claim.Scope {
	own := claim.ScopeOf(text(o.Before["arn"]))
	scope := claim.Scope{Region: cmp.Or(text(o.Before["region"]), own.Region)}
	candidates := []string{own.Account, text(o.Before["owner_id"]), o.Account}
	if strings.HasPrefix(o.Type, "aws_iam_") {
		// A policy can be attached only in its own account.
		candidates = append(candidates, claim.ScopeOf(text(o.Before["policy_arn"])).Account)
	}
	if i := slices.IndexFunc(candidates, awsname.IsAccount); i >= 0 {
		scope.Account = candidates[i]
	}
	return scope
}
