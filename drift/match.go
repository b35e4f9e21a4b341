package drift

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/driftscan/driftscan/internal/accents"
)

// A Match selects drift for a rule. Every field that is set must fit. In each,
// * stands for any text and \* for a star; brackets and quotes are themselves.
// An accent fits whether it is stored with its letter or apart from it.
type Match struct {
	Engine string
	// Target is a target's id. A root's id also covers its workspaces.
	Target string
	// Labels must all be present on the target.
	Labels map[string]string
	Type   string
	// Address also covers a resource's instances and a module's contents.
	Address string
	// Path also covers all that is below the attribute. List positions may be
	// left out, and tags.KEY names a tag in any engine. Without a Path, the whole
	// resource is selected, and so is its deletion.
	Path string
}

// String lists the fields that are set.
func (m Match) String() string {
	var parts []string
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, name+" "+value)
		}
	}
	add("engine", m.Engine)
	add("target", m.Target)
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		add("label", fmt.Sprintf("%s=%s", key, m.Labels[key]))
	}
	add("type", m.Type)
	add("address", m.Address)
	add("path", m.Path)
	return strings.Join(parts, ", ")
}

// A matcher is a compiled Match. A nil pattern fits anything.
type matcher struct {
	engine, target, kind, address, path *regexp.Regexp
	labels                              map[string]*regexp.Regexp
}

func (m Match) compile() *matcher {
	c := &matcher{
		engine: compileGlob(m.Engine), target: compileTarget(m.Target), kind: compileGlob(m.Type),
		address: compileAddress(m.Address), path: compilePath(m.Path), labels: map[string]*regexp.Regexp{},
	}
	for key, value := range m.Labels {
		c.labels[key] = anchored(globSource(value, regexp.QuoteMeta), "$")
	}
	return c
}

// fits composes accents, as patterns have them.
func fits(pattern *regexp.Regexp, text string) bool {
	return pattern == nil || pattern.MatchString(norm.NFC.String(text))
}

// hasLabel reports whether the label is there, with a value that fits.
func hasLabel(labels map[string]string, name string, pattern *regexp.Regexp) bool {
	for key, value := range labels {
		if accents.Same(key, name) && fits(pattern, value) {
			return true
		}
	}
	return false
}

func (m *matcher) fitsTarget(t Target) bool {
	for key, pattern := range m.labels {
		if !hasLabel(t.Labels, key, pattern) {
			return false
		}
	}
	return fits(m.engine, t.Engine) && fits(m.target, t.ID)
}

func (m *matcher) fitsResource(r *Resource) bool {
	return fits(m.kind, r.Type) && fits(m.address, r.Address)
}

// fitsPath takes the pathNames of a difference.
func (m *matcher) fitsPath(names []string) bool {
	return m.path == nil || slices.ContainsFunc(names, func(name string) bool { return fits(m.path, name) })
}
