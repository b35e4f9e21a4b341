package explain_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/diff"
	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
	"github.com/driftscan/driftscan/internal/jsontree"
)

// code lists what is set and what is ignored.
type code struct{ sets, ignores, alias string }

func (code) InCode() bool               { return true }
func (c code) Sets(name string) bool    { return slices.Contains(strings.Fields(c.sets), name) }
func (c code) Ignores(path string) bool { return c.ignores != "" && strings.HasPrefix(path, c.ignores) }
func (c code) Provider() (string, bool) { return "aws" + c.alias, c.alias != "" }

// res is a resource. Its attributes are the inside of a JSON object, in single
// quotes; after holds only those that changed.
type res struct {
	typ, before, after string
	code
	unread, gone      bool
	sensitive, gained string
	account           string
}

func parse(members string) map[string]any {
	var object map[string]any
	if err := jsontree.Unmarshal([]byte("{"+strings.ReplaceAll(members, "'", `"`)+"}"), &object); err != nil {
		panic(fmt.Sprint(members, ": ", err))
	}
	return object
}

func objects(resources ...res) []explain.Object {
	all := make([]explain.Object, len(resources))
	for i, r := range resources {
		o := explain.Object{
			Address: fmt.Sprint(r.typ, ".r", i), Type: r.typ, Before: parse(r.before), Read: !r.unread, Code: r.code,
			Mask: diff.Mask{}.With(strings.Fields(r.sensitive)), NewAttributes: strings.Fields(r.gained),
			Account: strings.TrimSuffix(cmp.Or(r.account, "111111111111"), "unknown"),
		}
		if o.Before["region"] == nil && !strings.HasPrefix(r.typ, "aws_iam_") {
			o.Before["region"] = "eu-west-1"
		}
		if !r.unread && !r.gone {
			o.After = maps.Clone(o.Before)
			maps.Copy(o.After, parse(r.after))
		}
		all[i] = o
	}
	return all
}

func judge(resources ...res) []explain.Finding { return explain.Explain(objects(resources...)) }

// left spells the differences that remain, as "KIND path".
func left(f explain.Finding) string {
	var lines []string
	for _, d := range f.Differences {
		lines = append(lines, fmt.Sprint(d.Kind, " ", d.Path))
	}
	if f.Absorbed {
		lines = append(lines, "absorbed")
	}
	return strings.Join(lines, ", ")
}

func actual(d drift.Difference) string {
	raw, _ := d.Actual.Raw()
	data, _ := json.Marshal(raw)
	return strings.ReplaceAll(string(data), `"`, "'")
}

// doc returns a policy with these statements, as a string for the attributes of a res.
func doc(statements ...string) string {
	return `'{\"Version\":\"2012-10-17\",\"Statement\":[{` + strings.ReplaceAll(strings.Join(statements, "},{"), "'", `\"`) + `}]}'`
}

func rule(from, to int, peers string) string {
	return fmt.Sprintf(`{'protocol':'tcp','from_port':%d,'to_port':%d,%s}`, from, to, peers)
}

func group(before, after string) res {
	return res{typ: "aws_security_group", before: `'id':'sg-00000001','ingress':[` + before + `]`, after: `'ingress':[` + after + `]`}
}

func groupRule(direction string, port int, cidr string) res {
	return res{typ: "aws_vpc_security_group_" + direction + "_rule", before: fmt.Sprintf(
		`'security_group_id':'sg-00000001','ip_protocol':'6','from_port':%[1]d,'to_port':%[1]d,'cidr_ipv4':'%s'`, port, cidr)}
}

func (r res) with(change func(*res)) res { change(&r); return r }
func (r res) setting(names string) res   { r.sets = names; return r }
func (r res) ignoring(path string) res   { r.ignores = path; return r }
func (r res) notRead() res               { r.unread = true; return r }
func (r res) deleted() res               { r.gone = true; return r }
