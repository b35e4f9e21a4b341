package cloudformation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"golang.org/x/text/unicode/norm"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/accents"
)

func isGlob(name string) bool {
	return strings.ContainsAny(name, "*?") && !strings.HasPrefix(name, "arn:")
}

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// matches is not path.Match, whose * stops at the slashes in a tag's value.
func matches(glob, text string) bool {
	if glob, text = norm.NFC.String(glob), norm.NFC.String(text); !strings.ContainsAny(glob, "*?") {
		return glob == text
	}
	ok, _ := regexp.MatchString(`(?s)^`+wildcards.Replace(regexp.QuoteMeta(glob))+`$`, text) // what is not UTF-8 matches nothing
	return ok
}

func matchesAny(globs []string, text string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, text) })
}

// listsStacks reports whether every stack has to be listed.
func (o *Options) listsStacks() bool {
	return !o.SkipStacks && (len(o.Stacks) == 0 || slices.ContainsFunc(o.Stacks, isGlob))
}

func hasKey(tag types.Tag, key string) bool { return accents.Same(aws.ToString(tag.Key), key) }

func (o *Options) hasTags(tags []types.Tag) bool {
	for key, glob := range o.Tags {
		if !slices.ContainsFunc(tags, func(t types.Tag) bool { return hasKey(t, key) && matches(glob, aws.ToString(t.Value)) }) {
			return false
		}
	}
	return true
}

// tagLabels gives a nested stack none of its own: its parent's template sets
// them, perhaps from a secret.
func (o *Options) tagLabels(s stack) map[string]string {
	if s.parent != "" {
		return nil
	}
	return o.labelsOf(s.tags)
}

// labelsOf scrubs, since nothing that shows a label does.
func (o *Options) labelsOf(tags []types.Tag) map[string]string {
	labels := map[string]string{}
	for _, tag := range tags {
		if slices.ContainsFunc(o.TagLabels, func(key string) bool { return hasKey(tag, key) }) {
			key, value := aws.ToString(tag.Key), aws.ToString(tag.Value)
			var secrets drift.Secrets
			secrets.Collect(drift.ValueOf(map[string]any{key: value}))
			labels["tag."+key] = secrets.Scrub(value)
		}
	}
	return labels
}

// Narrowed reports whether the options leave out some stacks of the accounts and
// regions that are scanned.
func (e *Engine) Narrowed() bool {
	o := &e.opts
	return o.SkipStacks || o.SkipNested || len(o.Tags) > 0 || len(o.Stacks) > 0 && !slices.Contains(o.Stacks, "*")
}
