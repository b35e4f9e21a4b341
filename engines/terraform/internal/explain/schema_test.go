package explain

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// schema holds, for each type, whether the code can set each of its dotted paths.
type schema map[string]map[string]bool

func awsSchema(t *testing.T) schema {
	t.Helper()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": `provider "aws" {}`})
	root.Init()
	var all struct {
		Providers map[string]struct {
			Resources map[string]*tfjson.Schema `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal([]byte(root.Run("providers", "schema", "-json")), &all); err != nil {
		t.Fatal(err)
	}
	s := schema{}
	for typ, resource := range all.Providers["registry.terraform.io/hashicorp/aws"].Resources {
		s[typ] = map[string]bool{}
		addBlock(s[typ], "", resource.Block)
	}
	return s
}

func addBlock(paths map[string]bool, prefix string, block *tfjson.SchemaBlock) {
	for name, a := range block.Attributes {
		addType(paths, prefix+name, a.AttributeType, a.Optional || a.Required)
	}
	for name, nested := range block.NestedBlocks {
		paths[prefix+name] = true
		addBlock(paths, prefix+name+".", nested.Block)
	}
}

func addType(paths map[string]bool, path string, t cty.Type, settable bool) {
	paths[path] = settable
	if t.IsCollectionType() {
		addType(paths, path, t.ElementType(), settable)
	} else if t.IsObjectType() {
		for name, member := range t.AttributeTypes() {
			addType(paths, path+"."+name, member, settable)
		}
	}
}

func TestTablesMatchTheProvider(t *testing.T) {
	t.Parallel()
	s := awsSchema(t)
	has := func(types, paths string) {
		t.Helper()
		for _, typ := range words(types) {
			if s[typ] == nil {
				t.Errorf("there is no type %s", typ)
				continue
			}
			for _, path := range words(paths) {
				if _, ok := s[typ][path]; !ok {
					t.Errorf("%s has no %s", typ, path)
				}
			}
		}
	}
	for _, p := range allPairs {
		has(p.parents, p.attribute+" "+p.setBy)
		has(p.movesTo.typ, p.movesTo.paths)
		for _, field := range words(p.details.paths) {
			has(p.parents, p.attribute+"."+field)
			has(p.details.typ, strings.Join(slices.Collect(maps.Values(detailNames)), " "))
		}
		for _, w := range p.owners {
			condition, _, _ := strings.Cut(w.when, "=")
			has(w.typ, w.ref+" "+w.value+" "+condition)
			has(p.parents, cmp.Or(w.by, "id"))
			for _, field := range words(w.fields) {
				name, path := splitField(field)
				has(w.typ, path)
				has(words(p.parents)[0], p.attribute+"."+name)
			}
		}
	}
	for _, r := range tagOwners {
		has(r.typ, r.ref+" key value")
	}
	for _, scaled := range scalings {
		has(scaled.parent, scaled.attribute)
		if scaled.dimension == "" {
			has(scaled.parent, scaled.least+" "+scaled.most)
		} else {
			has(scalingTarget, scaled.least+" "+scaled.most+" resource_id scalable_dimension")
		}
		for _, r := range scaled.scalers {
			has(r.typ, r.ref)
		}
	}
	for follower, leading := range leaders {
		typ, path, _ := strings.Cut(follower, ".")
		has(typ, path+" "+strings.Join(leading, " "))
	}
	for alias, typ := range typeAliases {
		has(alias+" "+typ, "")
	}
	for typ := range ruleTypes {
		has(typ, "from_port to_port")
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(meaningful)), maps.Keys(filledIn)) {
		typ, path, _ := strings.Cut(name, ".")
		has(typ, path)
	}

	// What is said to move by itself must be nothing that people can set.
	for name := range selfMoving {
		typ, path, _ := strings.Cut(name, ".")
		if has(typ, path); s[typ][path] {
			t.Errorf("%s is an argument", name)
		}
	}
	for typ, paths := range s {
		for path, settable := range paths {
			if settable && movingName.MatchString(path) && !meaningful[typ+"."+path] {
				t.Errorf("%s.%s is an argument", typ, path)
			}
		}
	}
}

// If two attributes explained each other, a change to both would be reported on neither.
func TestNoAttributeExplainsItself(t *testing.T) {
	t.Parallel()
	rests := map[string][]string{}
	for _, p := range allPairs {
		for _, parent := range words(p.parents) {
			from := parent + "." + p.attribute
			for _, w := range p.owners {
				for _, field := range words(w.ref + " " + w.value + " " + w.fields) {
					_, path := splitField(field)
					rests[from] = append(rests[from], w.typ+"."+strings.Split(path, ".")[0])
				}
				for _, by := range words(w.by) {
					rests[from] = append(rests[from], parent+"."+by)
				}
			}
		}
	}
	for follower, leading := range leaders {
		for _, leader := range leading {
			rests[follower] = append(rests[follower], strings.Split(follower, ".")[0]+"."+leader)
		}
	}
	var visit func(trail []string)
	visit = func(trail []string) {
		for _, next := range rests[trail[len(trail)-1]] {
			if slices.Contains(trail, next) {
				t.Fatalf("a circle: %v, %s", trail, next)
			}
			visit(append(slices.Clone(trail), next))
		}
	}
	for from := range rests {
		visit([]string{from})
	}
}
