package terragrunt

import (
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestDisarm(t *testing.T) {
	const text = `terraform_binary = "gone"
download_dir = "gone"
engine { source = "gone" }
dependency "a" { mock_outputs = { a = "gone" } }
dependency "b" {
  mock_outputs = { a = "kept" } # a comment
  skip_outputs = true
}
terraform {
  source = "kept"
  before_hook "a" {
    execute = ["hook"]
  }
  error_hook "a" { execute = ["gone"] }
}
`
	windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	for _, source := range []string{text, windows} {
		for hooks, want := range map[bool]string{false: `"kept""kept"`, true: `"kept""kept""hook"`} {
			got := disarm([]byte(source), "root.hcl", hooks)
			_, diags := hclsyntax.ParseConfig(got, "", hcl.InitialPos)
			left := strings.Join(regexp.MustCompile(`"(?:gone|kept|hook)"`).FindAllString(string(got), -1), "")
			if diags.HasErrors() || left != want || strings.Count(string(got), "\n") != strings.Count(text, "\n") {
				t.Errorf("with hooks %t: %v\n%s", hooks, diags, got)
			}
		}
	}
}
