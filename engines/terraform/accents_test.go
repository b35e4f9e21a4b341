package terraform_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestAPathWithDecomposedAccentsIsFound(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "pre\u0301prod"), 0o700))
	_, err := terraform.New([]string{filepath.Join(dir, "pr\u00e9prod")}, nil)
	check(t, err)
}

func TestVarFileWithDecomposedAccentsIsFound(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Write(testenv.Files{"size.tf": `variable "size" {}`, "pre\u0301prod.tfvars": "size = 1"})
	results := scanWith(t, newEngine(t, root, terraform.Options{VarFiles: []string{"pr\u00e9prod.tfvars"}}))
	if len(results) != 1 || results[0].Status() != drift.VerdictInSync {
		t.Errorf("%+v", results)
	}
}
