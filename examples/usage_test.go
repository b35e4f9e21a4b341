package examples_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestBadUsageExitsWithOne(t *testing.T) {
	t.Parallel()
	sh, server := newAccount(t)
	for line, want := range map[string]string{
		"driftscan":             "Usage:",
		"driftscan scna":        "Did you mean this?",
		"driftscan scan --nope": "unknown flag: --nope",
		"driftscan scan --all-stacks --format yaml":            "choose from: text, json",
		"driftscan scan --timeout 5":                           "missing unit",
		"driftscan scan --timeout=-1s":                         "must not be negative",
		"driftscan scan --concurrency=-1":                      "must not be negative",
		"driftscan scan --stack=":                              "a value is empty",
		"driftscan scan --all-stacks --region a,,b":            "a value is empty",
		"driftscan scan --all-stacks --profile=":               "a value is empty",
		"driftscan scan --all-stacks --profile prdo":           "prdo",
		"driftscan scan --all-stacks --stack a":                "either --stack or --all-stacks",
		"driftscan scan --region eu-west-1":                    "--region needs --stack, --all-stacks",
		"driftscan scan --org-role reader":                     "--org-role needs --stack, --all-stacks",
		"driftscan scan --tag team":                            "write KEY=VALUE",
		"driftscan scan --all-stacks --selector=,":             "a value is empty",
		"driftscan scan --all-stacks --selector env!=":         "Write label=value",
		"driftscan scan --all-stacks --shard 4/4":              "numbered from 0 to 3",
		"driftscan scan --all-stacks --shard /4":               "write I/N",
		"driftscan scan --all-stacks --dry-run --format sarif": "text or json",
		"driftscan discover --all-stacks --include a":          "--include needs a PATH",
		"driftscan report":                                     "at least 1 arg",
		"driftscan scan --all-stacks --workspace prod":         "--workspace needs a PATH",
		"driftscan scan --fail-on critical":                    "not one of low, medium, high and none",
		"driftscan scan --mode apply":                          "choose from: refresh, plan",
		"driftscan scan --config=":                             "a value is empty",
		"driftscan scan --config none.yaml":                    "none.yaml: no such file",
		"terraform-drift -nope":                                "not defined: -nope",
		"terraform-drift -format yaml":                         "choose from: text, json",
		"cloudformation-drift -nope":                           "not defined: -nope",
		"custom-engine":                                        "usage:",
	} {
		if p := sh.run(t, 1, line).logs(want); p.stdout.Len() > 0 {
			t.Errorf("want nothing on stdout from %s", p)
		}
	}
	sh.run(t, 1, "driftscan scan", "").logs("a PATH is empty")
	if calls := server.Calls(""); len(calls) > 0 {
		t.Errorf("bad usage called AWS: %v", calls)
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	t.Parallel()
	sh, _ := newAccount(t)
	sh.run(t, 0, "driftscan scan --help").prints("--all-stacks", "Exit codes")
	sh.run(t, 0, "driftscan --version").prints("driftscan version ")
	sh.run(t, 0, "driftscan completion bash").prints("__start_driftscan")
	sh.run(t, 0, "driftscan __complete scan --format", "").prints("text\t", "json\t")
	sh.run(t, 0, "terraform-drift -h").logs("-workspace")
	sh.run(t, 0, "cloudformation-drift -h").logs("-region")
}

func TestCustomEngine(t *testing.T) {
	t.Parallel()
	api := http.NewServeMux()
	api.HandleFunc("/checkout", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"enabled": true}`) })
	api.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	server := httptest.NewServer(api)
	defer server.Close()
	for code, test := range []struct{ manifest, want string }{
		{"\ufeff" + `{"checkout": {"enabled": true}}`, "no drift in 1 resource"},
		{`{}`, "not a JSON object of one or more objects"},
		{`{"checkout": {"enabled": false}}`, "~ enabled  false -> true"},
		{`{"broken": {}, "gone": {}}`, "HTTP status 502"},
	} {
		shell{}.run(t, code, "custom-engine", writeFile(t, test.manifest), server.URL).prints(test.want)
	}
}
