package setup_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/unicode/norm"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/setup"
)

func TestAccentsTypedOneWayFindWhatIsSavedTheOther(t *testing.T) {
	t.Parallel()
	const settings = `
terraform:
  paths: équipe
  include: équipe/*
  exclude: '**/démo'
  path_patterns: équipe/{env}
  overrides: [{paths: équipe/préprod, labels: {tier: one}}]
selector: env=préprod
`
	for _, saved := range []norm.Form{norm.NFC, norm.NFD} {
		for _, typed := range []norm.Form{norm.NFC, norm.NFD} {
			checkout, backend := t.TempDir(), "terraform {\n  backend \"s3\" {}\n}\n"
			for name, text := range map[string]string{
				".git/config":            "[remote \"origin\"]\nurl = https://git.example.com/infra\n",
				"équipe/préprod/main.tf": backend, "équipe/préprod/démo/main.tf": backend, "équipe/preprod/main.tf": backend,
			} {
				path := filepath.Join(checkout, saved.String(name))
				if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
			cfg, err := config.Parse(filepath.Join(checkout, config.DefaultFile), []byte(typed.String(settings)))
			if err != nil {
				t.Fatal(err)
			}
			scanner, err := setup.New(t.Context(), cfg, nil)
			if err != nil {
				t.Fatal(err)
			}
			got, err := scanner.Discover(t.Context())
			want := []drift.Target{{Engine: "terraform", ID: saved.String("équipe/préprod"), Labels: map[string]string{"env": saved.String("préprod"), "tier": "one"}}}
			if diff := cmp.Diff(want, got); diff != "" || errors.Join(err, scanner.Close()) != nil {
				t.Errorf("saved as %+q and typed as %+q: %v\n%s", saved.String("é"), typed.String("é"), err, diff)
			}
			// Histories hold a digest of it, so it must keep its spelling too.
			if !strings.Contains(scanner.Request, saved.String(" ./équipe")) {
				t.Errorf("the request is %+q", scanner.Request)
			}
		}
	}
}
