package explain_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/engines/terraform/internal/explain"
	_ "github.com/driftscan/driftscan/internal/seeded"
)

// A family makes the nth element of a parent's attribute, and the sibling that
// owns it. Elements with close numbers differ in one field only.
type family struct {
	parent, attribute string
	member            func(n int) (element string, sibling res)
}

func pick(n, digit int, choices ...string) string { return choices[n>>digit&1] }

var families = []family{
	{"aws_security_group", "ingress", func(n int) (string, res) {
		ports := fmt.Sprintf(`'from_port':%s,'to_port':%s,`, pick(n, 0, "0", "22"), pick(n, 1, "22", "5432"))
		protocol, cidr := pick(n, 2, "'tcp'", "'udp'"), pick(n, 3, "'10.0.0.0/8'", "'10.0.0.0/9'")
		return `{` + ports + `'protocol':` + protocol + `,'cidr_blocks':[` + cidr + `]}`,
			res{typ: "aws_vpc_security_group_ingress_rule", before: ports + `'security_group_id':'p','ip_protocol':` + protocol + `,'cidr_ipv4':` + cidr}
	}},
	{"aws_network_acl", "egress", func(n int) (string, res) {
		rest := fmt.Sprintf(`'protocol':'6','to_port':%s,'cidr_block':%s`, pick(n, 0, "1", "2"), pick(n, 1, "'0.0.0.0/0'", "'10.0.0.0/8'"))
		number, action := pick(n, 2, "1", "2"), pick(n, 3, "'allow'", "'deny'")
		return `{'rule_no':` + number + `,'action':` + action + `,` + rest + `}`,
			res{typ: "aws_network_acl_rule", before: `'network_acl_id':'p','egress':true,'rule_number':` + number + `,'rule_action':` + action + `,` + rest}
	}},
	{"aws_route_table", "route", func(n int) (string, res) {
		cidr, target := fmt.Sprintf("'10.%d.0.0/16'", n/2), pick(n, 0, `'gateway_id':'igw-1'`, `'nat_gateway_id':'nat-1'`)
		return `{'cidr_block':` + cidr + `,` + target + `}`, res{typ: "aws_route", before: `'route_table_id':'p','destination_cidr_block':` + cidr + `,` + target}
	}},
	{"aws_iam_role", "managed_policy_arns", func(n int) (string, res) {
		arn := fmt.Sprintf("'arn:aws:iam::aws:policy/P%d'", n)
		return arn, res{typ: "aws_iam_role_policy_attachment", before: `'role':'p','policy_arn':` + arn}
	}},
	{"aws_iam_role", "inline_policy", func(n int) (string, res) {
		fields := fmt.Sprintf(`'name':'n%d','policy':%s`, n/2, doc(pick(n, 0, readAll, doAll)))
		return `{` + fields + `}`, res{typ: "aws_iam_role_policy", before: `'role':'p',` + fields}
	}},
	{"other_group", "members", func(n int) (string, res) {
		name := fmt.Sprintf("'m%d'", n)
		return name, res{typ: "other_group_member", before: `'group_id':'p','member':` + name}
	}},
}

// estate returns a parent with the elements before and after, and the owners of the managed ones.
func (f family) estate(before, after, managed []int) []res {
	spell := func(numbers []int) string {
		var elements []string
		for _, n := range numbers {
			element, _ := f.member(n)
			elements = append(elements, element)
		}
		return `'` + f.attribute + `':[` + strings.Join(elements, ",") + `]`
	}
	all := []res{{typ: f.parent, before: `'id':'p',` + spell(before), after: spell(after)}}
	for _, n := range managed {
		_, sibling := f.member(n)
		all = append(all, sibling)
	}
	return all
}

func numbers(t *rapid.T) []int {
	return rapid.SliceOfNDistinct(rapid.IntRange(0, 15), 1, 12, rapid.ID).Draw(t, "elements")
}

func TestEqualValuesNeverDiffer(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f, all := rapid.SampledFrom(families).Draw(t, "family"), numbers(t)
		inline := f.estate(all, all, nil)
		inline[0].sets = f.attribute
		for _, finding := range slices.Concat(judge(inline...), judge(f.estate(all, all, all)...)) {
			if len(finding.Differences)+len(finding.Suppressed) > 0 {
				t.Fatalf("got %+v", finding)
			}
		}
	})
}

func TestReorderingASetChangesNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f, all := rapid.SampledFrom(families).Draw(t, "family"), numbers(t)
		estate := f.estate(all, rapid.Permutation(all).Draw(t, "order"), nil)
		estate[0].sets = f.attribute
		if got := left(judge(estate...)[0]); got != "" {
			t.Fatalf("got %s", got)
		}
	})
}

func TestAnElementThatNoSiblingHoldsIsAlwaysReported(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f, all := rapid.SampledFrom(families).Draw(t, "family"), numbers(t)
		managed := all[1:]
		known := managed[:rapid.IntRange(0, len(managed)).Draw(t, "in the state")]
		estate := f.estate(known, rapid.Permutation(all).Draw(t, "order"), managed)
		for i := 1; i < len(estate); i++ {
			estate[i].unread = rapid.Bool().Draw(t, "unread")
		}
		input := objects(estate...)
		got, alone := explain.Explain(input)[0], judge(f.estate(nil, all[:1], nil)...)[0]
		if left(got) != "ADD "+f.attribute || actual(got.Differences[0]) != actual(alone.Differences[0]) {
			t.Fatalf("got %s", left(got))
		}
		if !reflect.DeepEqual(input, objects(estate...)) {
			t.Fatal("the input has changed")
		}
	})
}

// BenchmarkExplain explains estates right after their first apply, when every
// parent has filled up: many parents with nine siblings each, and a single one.
func BenchmarkExplain(b *testing.B) {
	for _, size := range []int{1_000, 10_000} {
		var spread []res
		nine := []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
		for i := range size / 10 {
			for _, r := range families[i%len(families)].estate(nil, nine, nine) {
				r.before = strings.ReplaceAll(r.before, "'p'", fmt.Sprintf("'p%d'", i))
				spread = append(spread, r)
			}
		}
		all := make([]int, size-1)
		for i := range all {
			all[i] = i
		}
		for _, tt := range []struct {
			name   string
			estate []res
		}{{"spread", spread}, {"one-role", families[4].estate(nil, all, all)}, {"general-rule", families[5].estate(nil, all, all)}} {
			input := objects(tt.estate...)
			b.Run(fmt.Sprint(tt.name, "/", size), func(b *testing.B) {
				for b.Loop() {
					if got := left(explain.Explain(input)[0]); got != "" {
						b.Fatal(got)
					}
				}
			})
		}
	}
}
