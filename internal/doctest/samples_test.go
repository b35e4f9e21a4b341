package doctest_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A sample is a block or a command in the text. Its steps run in order, in one folder.
type sample struct {
	place string
	steps []step
}

// A step is one command. Its key finds it in outcomes or notHere.
type step struct{ key, script string }

var (
	// isCommand finds the commands in the text that belong to the project.
	isCommand = regexp.MustCompile(`^(driftscan|make|go) [a-z-]`)
	// isMention finds those that only name a command of the CLI.
	isMention = regexp.MustCompile(`^driftscan \w+$`)
	// goesOn finds a line that belongs to the one before it.
	goesOn  = regexp.MustCompile(`^(\s|if )`)
	comment = regexp.MustCompile(` +# .*`)
)

// samples returns all that a reader could run.
func samples(t *testing.T) (all []sample) {
	t.Helper()
	seen := map[string]bool{}
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			switch {
			case b.language == "go":
				all = append(all, sample{b.place(), []step{{goKey(b), "samples " + b.place()}}})
			case b.language == "sh", b.language == "console", isList(b):
				all = append(all, sample{b.place(), commands(b.text)})
			case !slices.Contains([]string{"yaml", "json", "text"}, b.language):
				t.Errorf("%s: no test knows the language %q; output is text", b.place(), b.language)
			}
		}
		for _, span := range p.spans {
			if isMention.MatchString(span) {
				span = "driftscan help " + strings.Fields(span)[1]
			}
			if isCommand.MatchString(span) && !seen[span] {
				seen[span] = true
				all = append(all, sample{p.name + ":" + span, commands(span)})
			}
		}
	}
	return all
}

func commands(text string) (steps []step) {
	for line := range strings.Lines(text) {
		line = comment.ReplaceAllString(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "- run: "), "")
		if len(steps) > 0 && (line == "" || goesOn.MatchString(line)) {
			steps[len(steps)-1].script += "\n" + line
		} else {
			steps = append(steps, step{line, line})
		}
	}
	return steps
}

// excuse returns the entry of notHere for a step, or "".
func (s step) excuse() string {
	for start := range notHere {
		if strings.HasPrefix(s.key, start) {
			return start
		}
	}
	return ""
}

func (s step) outcome() (outcome, bool) {
	if name, ok := strings.CutPrefix(s.key, "driftscan help "); ok {
		return outcome{want: `Usage:\s+driftscan ` + name + ` `}, true
	}
	o, ok := outcomes[s.key]
	return o, ok
}

func TestEverySampleIsRunOrListed(t *testing.T) {
	t.Parallel()
	used := map[string]bool{}
	for _, s := range samples(t) {
		for _, step := range s.steps {
			if o, ok := step.outcome(); ok && o.want != "" {
				used[step.key] = true
			} else if used[step.excuse()] = true; step.excuse() == "" {
				t.Errorf("%s: say in outcomes what %q gives, or in notHere why it is not run", s.place, step.key)
			}
		}
	}
	for key := range outcomes {
		if !used[key] {
			t.Errorf("outcomes has %q, and no page does", key)
		}
	}
	for key := range notHere {
		if !used[key] {
			t.Errorf("notHere has %q, and no page does", key)
		}
	}
}

// The samples run with what a newcomer gets by installing from a clone's URL.
func TestSamples(t *testing.T) {
	t.Parallel()
	sh := infra(t)
	path := installByURL(t) + string(os.PathListSeparator) + strings.TrimSpace(sh.run(t, `echo "$PATH"`))
	e := newEstate(t, sh.with("PATH="+path, "WATCH_YAML="+documented(t, "docs/watch.md", "schedules:")))

	// A scan of a stack sleeps until its first poll, and t.Parallel allows only one for each core.
	var group sync.WaitGroup
	defer group.Wait()
	turns := make(chan struct{}, 8)
	for _, s := range samples(t) {
		s.steps = slices.DeleteFunc(s.steps, func(s step) bool { _, ok := s.outcome(); return !ok })
		if len(s.steps) == 0 {
			continue
		}
		turns <- struct{}{}
		group.Go(func() {
			defer func() { <-turns }()
			t.Run(s.place, func(t *testing.T) {
				var out transcript
				sh := e.copyFor(t, &out)
				for _, step := range s.steps {
					o, _ := step.outcome()
					if strings.HasPrefix(step.script, "samples ") {
						o.after, o.swap = "", nil // they are compiled in
					}
					o.check(t, sh, &out, step.script)
				}
			})
		})
	}
}
