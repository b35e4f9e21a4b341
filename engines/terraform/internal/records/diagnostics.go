package records

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// findings is what a plan's diagnostics say about its reads.
type findings struct {
	// doubted holds the addresses whose read may have kept the old values.
	doubted map[string]bool
	notes   map[string][]string
	// incomplete is set if the plan left a resource out of its drift.
	incomplete *drift.Error
}

var (
	// These warnings say nothing about a read or the resource.
	irrelevant = regexp.MustCompile(`(?i)deprecat|targeting is in effect|undeclared variable|development overrides|no longer be managed`)
	// These are about a resource that was read.
	assertion = regexp.MustCompile(`(?i)(?:pre|post)condition failed|check block assertion`)
	// With these, a provider says that an object is gone.
	notFound = regexp.MustCompile(`(?i)not found|no longer exists|does not exist|remov(?:ed|ing) .*from (?:the )?state`)
	// With these, Terraform leaves a resource out of the drift.
	dropped = regexp.MustCompile(`Failed to decode resource from state|Missing resource schema`)
)

func (b *builder) readDiagnostics() findings {
	f := findings{doubted: map[string]bool{}, notes: map[string][]string{}}
	byAddress, byBlock := map[string][]instance{}, map[string][]instance{}
	var orphans []instance
	for _, i := range b.instances {
		byAddress[i.Address] = append(byAddress[i.Address], i)
		byBlock[addr.Block(i.Address)] = append(byBlock[addr.Block(i.Address)], i)
		if b.isOrphan(i) {
			orphans = append(orphans, i)
		}
	}
	isDeleted := func(i instance) bool { return b.action(i) == tfjson.ActionDelete }
	fromCode := sync.OnceValue(b.Validate)
	seen := map[tfout.Diagnostic]bool{}

	for _, d := range b.Run.Stream.Diagnostics {
		about := byAddress[d.Address]
		isPlaced := d.Address != "" || d.Range.Filename != ""
		note := d.Describe(b.Scrub)
		switch {
		case d.IsError():
			// A normal plan also fails on what it would change, after a good read.
			f.add(about, note, !b.Run.Normal)
		case dropped.MatchString(d.Summary):
			about = slices.DeleteFunc(slices.Clone(b.instances), func(i instance) bool { return !namesInDetail(d, i) })
			if len(about) == 0 {
				about = b.instances
			}
			f.add(about, note, true)
			if slices.ContainsFunc(about, func(i instance) bool { return b.isTargeted(i.Address) }) {
				f.incomplete = drift.Errorf(drift.ErrRead, "plan: %s", note)
			}
		case irrelevant.MatchString(d.Summary), !isPlaced && len(orphans) == 0:
		case !isPlaced && notFound.MatchString(d.Summary) && slices.ContainsFunc(orphans, isDeleted):
		case assertion.MatchString(d.Summary):
			f.add(about, note, false)
		case slices.ContainsFunc(about, isDeleted): // providers warn of what they did not find
		default:
			// Terraform merges equal warnings, so one stands for its whole block. One
			// from an instance whose block is gone names no place at all.
			if about = byBlock[addr.Block(d.Address)]; !isPlaced {
				about = orphans
			}
			key := tfout.Diagnostic{Summary: note, Address: addr.Block(d.Address)}
			if len(about) > 0 && !seen[key] {
				isOfCode := slices.ContainsFunc(fromCode(), func(v tfout.Diagnostic) bool {
					return v.Summary == d.Summary && v.Detail == d.Detail && v.Range == d.Range
				})
				f.add(about, note, !isOfCode)
				seen[key] = !isOfCode
			}
		}
	}
	return f
}

func (f *findings) add(about []instance, note string, doubt bool) {
	for _, i := range about {
		f.doubted[i.Address] = f.doubted[i.Address] || doubt
		if notes := f.notes[i.Address]; len(notes) < maxNotes && !slices.Contains(notes, note) {
			f.notes[i.Address] = append(notes, note)
		}
	}
}

// maxNotes keeps a block whose every instance warns from growing as a square.
const maxNotes = 3

// namesInDetail looks for the address, or for the type if it is a schema that is missing.
func namesInDetail(d tfout.Diagnostic, i instance) bool {
	if strings.Contains(d.Summary, "schema") {
		return strings.Contains(d.Detail, i.Type)
	}
	return strings.Contains(strings.ReplaceAll(d.Detail, `\"`, `"`), i.Address+`"`)
}
