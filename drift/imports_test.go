package drift_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestProgramsLinkOnlyWhatTheyUse(t *testing.T) {
	t.Parallel()
	const module = "github.com/driftscan/driftscan/"
	aws := []string{"github.com/aws/"}
	hashicorp := []string{"github.com/hashicorp/", "github.com/zclconf/"}
	tests := []struct {
		packages  []string
		forbidden []string
	}{
		{[]string{"drift", "drift/drifttest", "report", "config"}, slices.Concat(aws, hashicorp)},
		{[]string{"drift", "report", "config", "engines/terraform", "engines/cloudformation"}, []string{"gocloud.dev"}},
		{[]string{"drift", "report", "engines/terraform"}, aws},
		{[]string{"drift", "report", "engines/cloudformation"}, hashicorp},
	}
	for _, tt := range tests {
		args := []string{"list", "-deps"}
		for _, name := range tt.packages {
			args = append(args, module+name)
		}
		out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
		if err != nil {
			t.Fatalf("go list: %v\n%s", err, out)
		}
		for linked := range strings.FieldsSeq(string(out)) {
			if slices.ContainsFunc(tt.forbidden, func(prefix string) bool { return strings.HasPrefix(linked, prefix) }) {
				t.Errorf("a program that imports %v links %s", tt.packages, linked)
			}
		}
	}
}
