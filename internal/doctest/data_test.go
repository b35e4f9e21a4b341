package doctest_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/driftscan/driftscan/config"
)

func TestYAMLLoads(t *testing.T) {
	t.Parallel()
	for _, b := range blocks(t, "yaml") {
		_, err := config.Parse(b.place(), []byte(b.text))
		if isList(b) {
			err = yaml.Unmarshal([]byte(b.text), new([]map[string]string))
		}
		if err != nil {
			t.Errorf("%s: %v", b.place(), err)
		}
	}
}

// isList tells a workflow's steps and Prometheus's rules from a configuration.
func isList(b block) bool { return b.language == "yaml" && strings.HasPrefix(b.text, "- ") }

func TestJSONParses(t *testing.T) {
	t.Parallel()
	for _, b := range blocks(t, "json") {
		for values := json.NewDecoder(strings.NewReader(b.text)); values.More(); {
			if err := values.Decode(new(json.RawMessage)); err != nil {
				t.Errorf("%s: %v", b.place(), err)
				break
			}
		}
	}
}

func TestMakeTargetsExist(t *testing.T) {
	t.Parallel()
	makefile, err := os.ReadFile(top + "/Makefile")
	must(t, err)
	for _, s := range samples(t) {
		for _, step := range s.steps {
			if words := strings.Fields(step.key); words[0] == "make" && !strings.Contains(string(makefile), "\n"+words[1]+":") {
				t.Errorf("%s: the Makefile has no target %s", s.place, words[1])
			}
		}
	}
}

// go test passes when its -run or -bench matches nothing.
func TestNamedTestsExist(t *testing.T) {
	t.Parallel()
	command, names := regexp.MustCompile(`^go test.* (\./[\w/]+)`), regexp.MustCompile(`-(run|bench) (\w+)`)
	for _, s := range samples(t) {
		for _, step := range s.steps {
			folder := command.FindStringSubmatch(step.key)
			if folder == nil {
				continue
			}
			files, _ := filepath.Glob(filepath.Join(top, folder[1], "*_test.go"))
			var source []byte
			for _, file := range files {
				text, err := os.ReadFile(file)
				must(t, err)
				source = append(source, text...)
			}
			if len(source) == 0 {
				t.Errorf("%s: %s has no tests", s.place, folder[1])
			}
			for _, name := range names.FindAllStringSubmatch(step.key, -1) {
				kind := map[string]string{"run": "Test", "bench": "Benchmark"}[name[1]]
				if name[2] != "NAME" && !regexp.MustCompile(`func `+kind+`\w*`+strings.TrimPrefix(name[2], kind)).Match(source) {
					t.Errorf("%s: nothing in %s matches %s", s.place, folder[1], name[0])
				}
			}
		}
	}
}
