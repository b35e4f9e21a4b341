// Package deploy_test holds the IAM policies to the calls that the library makes.
package deploy_test

import (
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const sdk = "github.com/aws/aws-sdk-go-v2/"

// notTheLibrary matches the programs, and what only tests use.
var notTheLibrary = regexp.MustCompile(`/examples/|test$|/driftscan/internal/(bench|demo|sandbox|testenv)$`)

// prefixes names the services whose prefix in IAM is not their package's name.
var prefixes = map[string]string{"resourcegroupstaggingapi": "tag", "resourceexplorer2": "resource-explorer-2"}

// wrappers lists the packages that call AWS for their caller, with the action
// behind each function or method. Importing one that is not listed fails the test.
var wrappers = map[string]map[string]string{
	sdk + "credentials/stscreds": {"NewAssumeRoleProvider": "sts:AssumeRole"},
	// Only its input type is used, to put a condition on a write of s3blob's.
	sdk + "feature/s3/transfermanager": {"UploadObjectInput": "s3:PutObject"},
	"gocloud.dev/blob/s3blob": {
		"NewReader": "s3:GetObject", "NewRangeReader": "s3:GetObject", "ReadAll": "s3:GetObject", "Download": "s3:GetObject",
		"Exists": "s3:GetObject", "Attributes": "s3:GetObject", "NewWriter": "s3:PutObject", "WriteAll": "s3:PutObject",
		"Upload": "s3:PutObject", "Copy": "s3:PutObject", "List": "s3:ListBucket", "ListPage": "s3:ListBucket", "Delete": "s3:DeleteObject",
	},
}

var wrapperLike = regexp.MustCompile(`^` + sdk + `(credentials/|feature/)|^gocloud\.dev/.*/(aws|s3)`)

// implied lists the actions that AWS checks when it serves another.
var implied = map[string][]string{
	"resource-explorer-2:ListResources":  {"resource-explorer-2:Search", "resource-explorer-2:GetView"},
	"cloudformation:DescribeStacks":      {"cloudformation:ListStacks"}, // without a stack's name
	"cloudformation:DetectStackDrift":    {"cloudformation:DetectStackResourceDrift", "cloudformation:BatchDescribeTypeConfigurations"},
	"cloudformation:DetectStackSetDrift": {"organizations:ListDelegatedAdministrators"}, // as a delegated administrator
}

// signed lists the actions of package inventory that go through no client of the SDK.
var signed = regexp.MustCompile(`"(Describe[A-Z]\w+)"`)

// allowedToAll is the one action that needs no permission.
const allowedToAll = "sts:GetCallerIdentity"

// actionsOf returns the action behind each name by which an imported package calls AWS.
func actionsOf(t *testing.T, imported *packages.Package) map[string]string {
	if actions, ok := wrappers[imported.PkgPath]; ok {
		return actions
	} else if wrapperLike.MatchString(imported.PkgPath) {
		t.Errorf("add %s to the table of wrappers", imported.PkgPath)
	}
	actions := map[string]string{}
	for _, file := range imported.GoFiles {
		if operation, ok := strings.CutPrefix(strings.TrimSuffix(filepath.Base(file), ".go"), "api_op_"); ok {
			action := cmp.Or(prefixes[imported.Name], imported.Name) + ":" + operation
			actions[operation], actions["New"+operation+"Paginator"] = action, action
			actions[operation+"Input"] = action // also finds a call through a waiter
		}
	}
	return actions
}

// calls returns, for each action that the packages use, one place where they do.
func calls(t *testing.T, pattern string) map[string]string {
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: mode}, pattern)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading %s: %v", pattern, err)
	}
	found, files := map[string]string{}, token.NewFileSet()
	for _, pkg := range loaded {
		if len(loaded) > 1 && notTheLibrary.MatchString(pkg.PkgPath) {
			continue
		}
		byImport := map[string]map[string]string{}
		for name, imported := range pkg.Imports {
			byImport[name] = actionsOf(t, imported)
		}
		for _, name := range pkg.GoFiles {
			file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			imports := map[string]string{}
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				imports[cmp.Or(spec.Name, ast.NewIdent(path.Base(imported))).Name] = imported
			}
			for node := range ast.Preorder(file) {
				use, ok := node.(*ast.SelectorExpr)
				if !ok {
					continue
				}
				// A name of a package counts for that one, and a method for any.
				qualifier, _ := use.X.(*ast.Ident)
				for imported, actions := range byImport {
					if action := actions[use.Sel.Name]; action != "" && cmp.Or(imports[qualifier.String()], imported) == imported {
						found[action] = files.Position(use.Pos()).String()
					}
				}
			}
		}
	}
	return found
}

// allowed returns the policy in which each action stands.
func allowed(t *testing.T) map[string]string {
	actions := map[string]string{}
	names, _ := filepath.Glob("iam/*.json")
	for _, name := range names {
		var policy struct {
			Statement []struct {
				Effect           string
				Action, Resource []string
			}
		}
		data, err := os.ReadFile(name)
		if err = cmp.Or(err, json.Unmarshal(data, &policy)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, s := range policy.Statement {
			for _, action := range s.Action {
				if s.Effect == "Allow" && len(s.Resource) > 0 { // a trust policy has none
					actions[action] = name
				}
			}
		}
	}
	return actions
}

func TestPoliciesAllowExactlyWhatTheLibraryCalls(t *testing.T) {
	t.Parallel()
	needed, allowed := calls(t, "../../..."), allowed(t)
	delete(needed, allowedToAll)
	const ec2Calls = "../../drift/inventory/ec2.go"
	source, err := os.ReadFile(ec2Calls)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range signed.FindAllStringSubmatch(string(source), -1) {
		needed["ec2:"+m[1]] = ec2Calls
	}
	for action, others := range implied {
		for _, other := range others {
			if place, ok := needed[action]; ok {
				needed[other] = place
			}
		}
	}
	for action, place := range needed {
		if allowed[action] == "" {
			t.Errorf("%s needs %s, which no policy in examples/deploy/iam allows", place, action)
		}
	}
	for action, name := range allowed {
		if needed[action] == "" {
			t.Errorf("%s allows %s, which nothing calls", name, action)
		}
	}
}

func TestEveryFormOfCallIsFound(t *testing.T) {
	t.Parallel()
	var found []string
	for action := range calls(t, "./testdata/calls") {
		found = append(found, action)
	}
	slices.Sort(found)
	want := []string{"cloudformation:DeleteStack", "cloudformation:DescribeStacks", "cloudformation:ListExports", "cloudformation:ListTypes", "sts:AssumeRole"}
	if !slices.Equal(found, want) {
		t.Errorf("got %v, want %v", found, want)
	}
}
