package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/attrpath"
)

// Only a word of this shape goes without quotes, so that a value cannot pass
// for the text around it.
var bareWord = regexp.MustCompile(`^[\w./:-]+$`)

// literal writes a whole JSON tree on one line.
func literal(node any) string {
	switch node := node.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(node)
	case []any:
		parts := make([]string, len(node))
		for i, element := range node {
			parts[i] = literal(element)
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		return "{" + members(node) + "}"
	}
	return fmt.Sprint(node)
}

func members(object map[string]any) string {
	parts := make([]string, 0, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		name := key
		if !bareWord.MatchString(key) {
			name = strconv.Quote(key)
		}
		parts = append(parts, name+": "+literal(object[key]))
	}
	return strings.Join(parts, ", ")
}

// brief is literal with an object's empty members counted: a route has a dozen.
func brief(node any) string {
	object, _ := node.(map[string]any)
	filled := withoutEmpty(object)
	if empty := len(object) - len(filled); empty > 2 && len(filled) > 0 {
		return fmt.Sprintf("%s (and %d empty fields)", literal(filled), empty)
	}
	return literal(node)
}

func withoutEmpty(object map[string]any) map[string]any {
	filled := maps.Clone(object)
	maps.DeleteFunc(filled, func(_ string, node any) bool {
		switch node := node.(type) {
		case []any:
			return len(node) == 0
		case map[string]any:
			return len(node) == 0
		}
		return node == nil || node == ""
	})
	return filled
}

// directionOf returns "ingress" or "egress" for the path of a network rule or
// of a list of them, and otherwise "".
func directionOf(path string) string {
	for _, step := range slices.Backward(attrpath.Split(path)) {
		switch {
		case step.IsIndex:
			continue
		case step.Key == "ingress" || step.Key == "SecurityGroupIngress":
			return "ingress"
		case step.Key == "egress" || step.Key == "SecurityGroupEgress":
			return "egress"
		}
		break
	}
	return ""
}

// The fields that name the other end of a rule, in Terraform and CloudFormation.
var peerFields = strings.Fields(`cidr_blocks ipv6_cidr_blocks prefix_list_ids security_groups cidr_block ipv6_cidr_block
	CidrIp CidrIpv6 SourcePrefixListId SourceSecurityGroupId SourceSecurityGroupName
	DestinationPrefixListId DestinationSecurityGroupId`)

// A rule holds the fields of a network rule that are yet to be put into words.
type rule map[string]any

// ruleText puts a network rule into words, such as "tcp 22 from 0.0.0.0/0".
// Any field that the words do not cover follows them.
func ruleText(path string, node any) (string, bool) {
	object, ok := node.(map[string]any)
	if !ok {
		return "", false
	}
	direction, r := directionOf(path), rule(withoutEmpty(object))
	protocol := r.take("protocol", "IpProtocol")
	if direction == "" || protocol == "" {
		return "", false
	}
	text := r.traffic(protocol)
	if peers := r.peers(); peers != "" && direction == "ingress" {
		text += " from " + peers
	} else if peers != "" {
		text += " to " + peers
	}
	if len(r) > 0 {
		text += "  " + literal(map[string]any(r))
	}
	return text, true
}

func (r rule) traffic(protocol string) string {
	from, to := r.take("from_port", "FromPort"), r.take("to_port", "ToPort")
	if protocol == "-1" {
		protocol = "all traffic"
		if from == to && (from == "0" || from == "-1") {
			return protocol
		}
	}
	isICMP := slices.Contains([]string{"icmp", "icmpv6", "1", "58"}, strings.ToLower(protocol))
	switch {
	case from == "" && to == "":
		return protocol
	case from == "":
		return protocol + " ?-" + to
	case to == "":
		return protocol + " " + from + "-?"
	case isICMP:
		return protocol + " type " + from + " code " + to
	case from == to:
		return protocol + " " + from
	}
	return protocol + " " + from + "-" + to
}

func (r rule) peers() string {
	var peers []string
	for _, field := range peerFields {
		list, isList := r[field].([]any)
		if !isList {
			list = []any{r[field]}
		}
		words := make([]string, len(list))
		for i, element := range list {
			words[i] = word(element)
		}
		if !slices.Contains(words, "") {
			peers = append(peers, words...)
			delete(r, field)
		}
	}
	if self, ok := r["self"].(bool); ok {
		if self {
			peers = append(peers, "(this group)")
		}
		delete(r, "self")
	}
	return strings.Join(peers, ", ")
}

// take removes and returns the first of the fields that holds a bare word.
func (r rule) take(fields ...string) string {
	for _, field := range fields {
		if text := word(r[field]); text != "" {
			delete(r, field)
			return text
		}
	}
	return ""
}

func word(node any) string {
	switch node := node.(type) {
	case json.Number:
		return node.String()
	case string:
		if bareWord.MatchString(node) {
			return node
		}
	}
	return ""
}
