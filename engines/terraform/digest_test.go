package terraform

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

func TestDigestCoversObjectsAndNoSecret(t *testing.T) {
	t.Parallel()
	const state = `{"version": 4, "lineage": "l", "serial": 3, "resources": [
		{"mode": "managed", "module": "module.m[\"key-one\"]", "type": "aws_vpc", "name": "main",
		 "instances": [{"index_key": "key-two", "attributes": {"id": "vpc-0a1b2c3d", "pin": 1234}}]},
		{"mode": "managed", "type": "random_string", "name": "word", "instances": [{"attributes": {"id": "hunter2"}}]},
		{"mode": "managed", "type": "x", "name": "marked", "instances": [{"attributes": {"arn": "arn:aws:s3:::hidden"},
		 "sensitive_attributes": [[{"type": "get_attr", "value": "arn"}]]}]},
		{"mode": "data", "type": "aws_ami", "name": "latest", "instances": [{"attributes": {"id": "ami-0a1b2c3d"}}]}]}`
	digest := func(text string) string {
		parsed, err := tfout.ParseState([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return digestOf(parsed)
	}
	const want = "objects1:0d46c958c1c7ce72c1752b6259e16a56"
	if got := digest(state); got != want {
		t.Errorf("the digest is %s, and was %s: a new way to make it needs a new digestMethod", got, want)
	}
	for _, edit := range []struct {
		from, to string
		shows    bool
	}{
		{"vpc-0a1b2c3d", "vpc-99999999", true},
		{`"name": "word"`, `"name": "other"`, true},
		{`[{"attributes": {"id": "hunter2"}}]`, `[]`, true},
		{`"index_key"`, `"status": "tainted", "index_key"`, true},
		{"hunter2", "hunter3", false},
		{"1234", "1235", false},
		{"key-one", "key-six", false},
		{"key-two", "key-six", false},
		{"hidden", "hiding", false},
		{"ami-0a1b2c3d", "ami-99999999", false},
	} {
		if shows := digest(strings.Replace(state, edit.from, edit.to, 1)) != want; shows != edit.shows {
			t.Errorf("%s in place of %s changes the digest: %t", edit.to, edit.from, shows)
		}
	}
}
