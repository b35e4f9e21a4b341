package examples_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func TestAudit(t *testing.T) {
	t.Parallel()
	sh := shell{dir: t.TempDir(), env: []string{"HOME=" + t.TempDir()}}
	for name, text := range map[string]string{
		"main.tf":        "resource \"aws_security_group\" \"app\" {\n  lifecycle {\n    ignore_changes = [ingress, tags[\"\\u001b[2J\"]]\n  }\n}\n",
		"driftscan.yaml": "ignore:\n  - type: aws_instance\n    reason: A migration\n    expires: 2020-01-31\n",
	} {
		must(t, os.WriteFile(filepath.Join(sh.dir, name), []byte(text), 0o600))
	}
	const want = `Audited 1 target: 1 ignore_changes (1 without a comment), 1 without a lock file, 1 expired rule.

ignore_changes: an apply makes such drift invisible
  high   aws_security_group.app  ingress, tags["\x1b[2J"]  no comment
         main.tf:3  in .

No lock file: a scan may use other provider versions than the apply did
  root   .

Ignore rules to review
  rule   driftscan.yaml:2 expired on 2020-01-31: type aws_instance  (A migration)
`
	if got := sh.run(t, 0, "driftscan audit").stdout.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}

	must(t, os.WriteFile(filepath.Join(sh.dir, "broken.tf"), []byte("resource {"), 0o600))
	var audit drift.Audit
	must(t, json.Unmarshal(sh.run(t, 1, "driftscan audit --format json").stdout.Bytes(), &audit))
	if len(audit.Errors) != 1 || len(audit.BlindSpots) != 2 {
		t.Errorf("got %+v", audit)
	}
}
