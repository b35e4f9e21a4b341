package lookuptest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Event is in the history of Account and us-east-1, unless it says otherwise.
type Event struct {
	Account, Region string
	// Service is the start of the event's source, such as ec2.
	Service, Name string
	Time          time.Time
	Resources     []string
	ReadOnly      bool
	// Role and Session make the caller.
	Role, Session string
	// Record is laid over the event's JSON record.
	Record map[string]any
}

func (s *Server) lookupEvents(c Call, in request) object {
	if len(in.LookupAttributes) != 1 || in.LookupAttributes[0].AttributeKey != "ResourceName" || in.MaxResults > 50 {
		return nil
	}
	var found []object
	for i, e := range s.world.Events {
		if cmp.Or(e.Account, Account) != c.Account || cmp.Or(e.Region, "us-east-1") != c.Region ||
			!slices.Contains(e.Resources, c.Name) || in.EndTime > 0 && float64(e.Time.Unix()) > in.EndTime {
			continue
		}
		record := object{
			"sourceIPAddress": "203.0.113.7", "readOnly": e.ReadOnly, "requestParameters": object{"password": Secret},
			"userIdentity": object{
				"type": "AssumedRole", "arn": "arn:aws:sts::" + c.Account + ":assumed-role/" + e.Role + "/" + e.Session, "accessKeyId": Secret,
				"sessionContext": object{"sessionIssuer": object{"arn": "arn:aws:iam::" + c.Account + ":role/ops/" + e.Role}},
			},
		}
		maps.Copy(record, e.Record)
		text, _ := json.Marshal(record)
		found = append(found, object{
			"EventId": "event-" + strconv.Itoa(i), "EventName": e.Name, "EventSource": e.Service + ".amazonaws.com", "EventTime": e.Time.Unix(),
			"ReadOnly": strconv.FormatBool(e.ReadOnly), "Username": e.Session, "AccessKeyId": Secret, "CloudTrailEvent": string(text),
		})
	}
	slices.SortStableFunc(found, func(a, b object) int { return cmp.Compare(b["EventTime"].(int64), a["EventTime"].(int64)) })
	events, next := page(found, in.NextToken, cmp.Or(in.MaxResults, 50))
	return withToken(object{"Events": events}, next)
}

func withToken(out object, next string) object {
	if next != "" {
		out["NextToken"] = next
	}
	return out
}

// A Resource is in Account and us-east-1, unless it says otherwise. Region may be global.
type Resource struct {
	ARN, Account, Region string
	Tags                 map[string]string
}

func (r Resource) place() (account, region string) {
	return cmp.Or(r.Account, Account), cmp.Or(r.Region, "us-east-1")
}

func (r Resource) tags() (tags []object) {
	for key, value := range r.Tags {
		tags = append(tags, object{"Key": key, "Value": value})
	}
	return tags
}

func (s *Server) getResources(c Call, in request) object {
	if in.ResourcesPerPage > 100 {
		return nil
	}
	var found []object
	for _, r := range s.world.Resources {
		account, region := r.place()
		if account == c.Account && strings.Replace(region, "global", "us-east-1", 1) == c.Region && len(r.Tags) > 0 {
			found = append(found, object{"ResourceARN": r.ARN, "Tags": r.tags()})
		}
	}
	items, next := page(found, in.PaginationToken, cmp.Or(in.ResourcesPerPage, 50))
	return object{"ResourceTagMappingList": items, "PaginationToken": next}
}

func (s *Server) listResources(in request) object {
	filters := strings.Fields(in.Filters.FilterString)
	var found []object
	for _, r := range s.world.Resources {
		account, region := r.place()
		if !slices.ContainsFunc(filters, func(f string) bool { return f != "accountid:"+account && f != "region:"+region }) {
			found = append(found, object{
				"Arn": r.ARN, "OwningAccountId": account, "Region": region, "Properties": []object{{"Name": "tags", "Data": r.tags()}},
			})
		}
	}
	items, next := page(found, in.NextToken, cmp.Or(in.MaxResults, 100))
	if in.MaxResults == 1000 {
		next = ""
	}
	return withToken(object{"Resources": items}, next)
}
