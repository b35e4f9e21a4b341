package terraform

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/lists"
)

// settings are the options as they stand for one workspace of one root.
type settings struct {
	binary                 string
	workspaces             []string
	varFiles, backendFiles []string
	backend, env           map[string]string
	allowEmptyState        bool
	// backendVaries is set if a backend setting was left out for want of a workspace.
	backendVaries bool
}

// anyWorkspace stands for the workspace before they are listed.
const anyWorkspace = ""

var placeholder = regexp.MustCompile(`\{[^{}\s]+\}`)

// settings merges a root's overrides. For anyWorkspace it leaves out all that
// depends on the workspace.
func (l *layout) settings(root estateRoot, workspace string) (settings, error) {
	t := templates{known: l.labels, labels: root.labelsIn(workspace)}
	s := settings{backend: map[string]string{}, env: map[string]string{}}
	for _, o := range root.overrides {
		if workspace == anyWorkspace {
			backend := slices.AppendSeq(slices.Clone(o.BackendConfigFiles), maps.Values(o.BackendConfig))
			s.backendVaries = s.backendVaries || slices.ContainsFunc(backend, needsWorkspace) || len(backend) > 0 && o.selector.Names(labelWorkspace)
		}
		if o.selector.Names(labelWorkspace) && (workspace == anyWorkspace || !o.selector.Matches(t.labels)) {
			continue
		}
		if binary, ok := t.fill(o.Binary); ok {
			s.binary = cmp.Or(binary, s.binary)
		}
		if len(o.Workspaces) > 0 {
			s.workspaces = lists.Distinct(t.fillAll(o.Workspaces))
		}
		s.varFiles = append(s.varFiles, t.fillAll(o.VarFiles)...)
		s.backendFiles = append(s.backendFiles, t.fillAll(o.BackendConfigFiles)...)
		t.fillInto(s.backend, o.BackendConfig)
		t.fillInto(s.env, o.Env)
		s.allowEmptyState = s.allowEmptyState || o.AllowEmptyState
	}
	if t.missing != "" {
		return s, drift.Errorf(drift.ErrConfiguration, "a setting uses {%s}, and this root has no such label", t.missing).
			WithHint("Move the setting to an override for the roots that have the label.")
	}
	return s, nil
}

func needsWorkspace(template string) bool { return strings.Contains(template, "{"+labelWorkspace+"}") }

// templates fills in labels. Braces around anything but the name of a label are
// text, as in JSON or a password.
type templates struct {
	known   []string
	labels  map[string]string
	missing string
}

// fill returns false if the template needs a workspace and there is none.
func (t *templates) fill(template string) (string, bool) {
	if t.labels[labelWorkspace] == anyWorkspace && needsWorkspace(template) {
		return "", false
	}
	return placeholder.ReplaceAllStringFunc(template, func(braced string) string {
		name := braced[1 : len(braced)-1]
		value, ok := t.labels[name]
		if ok {
			return value
		}
		if slices.Contains(t.known, name) {
			t.missing = name
		}
		return braced
	}), true
}

func (t *templates) fillAll(all []string) (filled []string) {
	for _, template := range all {
		if text, ok := t.fill(template); ok {
			filled = append(filled, text)
		}
	}
	return filled
}

func (t *templates) fillInto(filled, all map[string]string) {
	for name, template := range all {
		if text, ok := t.fill(template); ok {
			filled[name] = text
		}
	}
}

// sameInit reports whether an init with s, and its providers, can serve other.
func (s settings) sameInit(other settings, usesVariables bool) bool {
	return s.binary == other.binary && maps.Equal(s.env, other.env) &&
		maps.Equal(s.backend, other.backend) && slices.Equal(s.backendFiles, other.backendFiles) &&
		(!usesVariables || slices.Equal(s.varFiles, other.varFiles))
}
