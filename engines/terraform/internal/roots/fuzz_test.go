package roots_test

import (
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/roots"
)

func FuzzParsePattern(f *testing.F) {
	f.Add("./infra/**/{team}/*/{env}-{region}/", "infra/a/pay/b/prod-eu-west-1/vpc")
	f.Add("café (old)/{env}", "café (old)/prod")
	f.Fuzz(func(t *testing.T, text, path string) {
		pattern, err := roots.ParsePattern(text)
		if err != nil {
			return
		}
		labels := pattern.Labels(path)
		for _, name := range pattern.Names() {
			if labels != nil && labels[name] == "" {
				t.Errorf("%q matches %q and gives no %s", text, path, name)
			}
		}
	})
}
