package cfntest

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var stackName = regexp.MustCompile(`^[a-zA-Z][-a-zA-Z0-9]*$`)

func (s *Server) act(req request) (any, *apiError) {
	if req.stack != nil {
		req.stack.advance()
	}
	if onSet := setActions[req.Action]; onSet != nil {
		return s.actOnSet(req, onSet)
	}
	var onStack func(request) (any, *apiError)
	missing := "Stack with id %s does not exist"
	switch req.Action {
	case "AssumeRole":
		return s.assumeRole(req)
	case "GetCallerIdentity":
		return struct{ Account string }{req.Account}, nil
	case "ListStackSets":
		return s.listSets(req)
	case "ListStacks":
		return s.listStacks(req)
	case "DescribeStackDriftDetectionStatus":
		if r := s.runs[req.form.Get("StackDriftDetectionId")]; r != nil && req.stack != nil {
			return r.status, nil
		}
		return nil, invalid("Drift detection [%s] does not exist", req.form.Get("StackDriftDetectionId"))
	case "DescribeStacks":
		if !req.form.Has("StackName") {
			return s.describeStacks(req)
		}
		onStack = s.describeStacks
	case "ListStackResources":
		onStack = s.listResources
	case "GetTemplate":
		onStack = getTemplate
	case "DetectStackDrift":
		onStack, missing = detectStack, "Stack [%s] does not exist"
	case "DetectStackResourceDrift":
		onStack, missing = s.detectResource, "Stack [%s] does not exist"
	case "DescribeStackResourceDrifts":
		onStack = s.describeDrifts
	default:
		return nil, &apiError{http.StatusBadRequest, "InvalidAction", "cfntest does not simulate " + req.Action}
	}
	switch name := req.form.Get("StackName"); {
	case req.stack != nil:
		return onStack(req)
	case stackName.MatchString(name), strings.HasPrefix(name, "arn:"):
		return nil, invalid(missing, name)
	default:
		return nil, violation(name, "stackName")
	}
}

func violation(value, member string) *apiError {
	return invalid("1 validation error detected: Value '%s' at '%s' failed to satisfy constraint", value, member)
}

func (st *LiveStack) summary() stackSummary {
	sum := stackSummary{StackID: st.arn, StackName: st.spec.Name, StackStatus: st.spec.Status, CreationTime: wireTime(st.created)}
	for up := st.parent; up != nil; up = up.parent {
		sum.ParentID, sum.RootID = st.parent.arn, up.arn
	}
	return sum
}

func (s *Server) listStacks(req request) (any, *apiError) {
	filter := members(req.form, "StackStatusFilter")
	var all []stackSummary
	for _, st := range s.stacks {
		if st.in(req.Account, req.Region) && (filter == nil || slices.Contains(filter, st.spec.Status)) {
			all = append(all, st.summary())
		}
	}
	items, next, err := page(req, all, s.opts.PageSize)
	return struct {
		StackSummaries list[stackSummary]
		NextToken      string `xml:",omitempty"`
	}{items, next}, err
}

func (s *Server) describeStacks(req request) (any, *apiError) {
	var all []stackSummary
	for _, st := range s.stacks {
		if st != req.stack && (req.stack != nil || !st.in(req.Account, req.Region) || st.gone()) {
			continue
		}
		sum := st.summary()
		sum.Parameters, sum.Tags = masked(st.spec.Parameters), pairs(st.spec.Tags)
		all = append(all, sum)
	}
	items, next, err := page(req, all, s.opts.PageSize)
	return struct {
		Stacks    list[stackSummary]
		NextToken string `xml:",omitempty"`
	}{items, next}, err
}

func masked(parameters []Parameter) *list[parameter] {
	all := &list[parameter]{}
	for _, p := range parameters {
		if p.NoEcho {
			p.Value = "****"
		}
		all.Members = append(all.Members, parameter{p.Name, p.Value})
	}
	return all
}

func pairs(values map[string]string) *list[keyValue] {
	if len(values) == 0 {
		return nil
	}
	all := &list[keyValue]{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all.Members = append(all.Members, keyValue{key, values[key]})
	}
	return all
}

func (s *Server) listResources(req request) (any, *apiError) {
	var all []resourceSummary
	for _, r := range req.stack.resources {
		row := req.stack.rows[r.LogicalID]
		all = append(all, resourceSummary{
			LogicalID: r.LogicalID, PhysicalID: r.PhysicalID, ResourceType: r.Type, ResourceStatus: r.Status,
			LastUpdatedTimestamp: wireTime(req.stack.created),
			DriftInformation:     driftInformation{cmp.Or(row.Status, "NOT_CHECKED"), row.Timestamp},
		})
	}
	items, next, err := page(req, all, s.opts.PageSize)
	return struct {
		StackResourceSummaries list[resourceSummary]
		NextToken              string `xml:",omitempty"`
	}{items, next}, err
}

func getTemplate(req request) (any, *apiError) {
	return struct{ TemplateBody string }{req.stack.template()}, nil
}

func (st *LiveStack) refusal() *apiError {
	switch st.spec.Status {
	case "CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE", "UPDATE_ROLLBACK_FAILED", "IMPORT_COMPLETE":
	default:
		return invalid("Drift detection cannot be performed on stack [%s] while it is in [%s] state", st.arn, st.spec.Status)
	}
	if st.running != nil {
		return invalid("Drift detection is already in progress for stack [%s]", st.arn)
	}
	return nil
}

func detectStack(req request) (any, *apiError) {
	st := req.stack
	if len(req.Resources) > 200 {
		return nil, violation(strings.Join(req.Resources, ", "), "logicalResourceIds")
	}
	if err := st.refusal(); err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(st.resources), func(r *resource) bool {
		return req.Resources != nil && !slices.Contains(req.Resources, r.LogicalID)
	})
	return struct {
		ID string `xml:"StackDriftDetectionId"`
	}{st.start(chosen, st.spec.Delay).status.DetectionID}, nil
}

func (s *Server) detectResource(req request) (any, *apiError) {
	st, id := req.stack, req.form.Get("LogicalResourceId")
	if err := st.refusal(); err != nil {
		return nil, err
	}
	res := st.lookup(id)
	if res == nil {
		return nil, invalid("Resource [%s] does not exist for stack [%s]", id, st.spec.Name)
	}
	if res.Unsupported {
		return nil, invalid("Drift detection is not supported for ResourceType [%s]", res.Type)
	}
	now := s.now()
	(&run{stack: st}).read(res, now)
	if st.rows[id].Timestamp != wireTime(now) {
		return nil, invalid("Failed to detect drift on resource [%s]", id)
	}
	return struct{ StackResourceDrift driftRow }{st.rows[id]}, nil
}

func (s *Server) describeDrifts(req request) (any, *apiError) {
	filter := members(req.form, "StackResourceDriftStatusFilters")
	if len(filter) > 4 {
		return nil, violation(strings.Join(filter, ", "), "stackResourceDriftStatusFilters")
	}
	size, convErr := strconv.Atoi(cmp.Or(req.form.Get("MaxResults"), "100"))
	if convErr != nil || size < 1 || size > 100 {
		return nil, violation(req.form.Get("MaxResults"), "maxResults")
	}
	var all []driftRow
	for _, id := range slices.Sorted(maps.Keys(req.stack.rows)) {
		if row := req.stack.rows[id]; filter == nil || slices.Contains(filter, row.Status) {
			all = append(all, row)
		}
	}
	items, next, err := page(req, all, min(size, s.opts.PageSize))
	return struct {
		StackResourceDrifts list[driftRow]
		NextToken           string `xml:",omitempty"`
	}{items, next}, err
}
