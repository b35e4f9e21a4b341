package explain

import "strings"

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
