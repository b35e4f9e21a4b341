package cfntest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

type setAction func(*LiveStackSet, request) (any, *apiError)

var setActions = map[string]setAction{
	"DescribeStackSet":                (*LiveStackSet).describe,
	"ListStackInstances":              (*LiveStackSet).listInstances,
	"DescribeStackInstance":           (*LiveStackSet).describeInstance,
	"DetectStackSetDrift":             (*LiveStackSet).detect,
	"DescribeStackSetOperation":       onOperation((*LiveStackSet).describeOperation),
	"ListStackSetOperationResults":    onOperation((*LiveStackSet).listResults),
	"ListStackInstanceResourceDrifts": onOperation((*LiveStackSet).listDrifts),
}

func notFound(what string) *apiError {
	return &apiError{http.StatusNotFound, what + "NotFoundException", what + " not found"}
}

// visibleSets returns the sets that a call can see, which depends on its CallAs.
func (s *Server) visibleSets(req request) ([]*LiveStackSet, *apiError) {
	owner, delegated := req.Account, req.form.Get("CallAs") == "DELEGATED_ADMIN"
	if delegated {
		if !slices.Contains(s.opts.DelegatedAdmins, req.Account) {
			return nil, invalid("Account used is not a delegated administrator")
		}
		owner = s.opts.Account
	}
	return slices.DeleteFunc(slices.Clone(s.sets), func(set *LiveStackSet) bool {
		return set.spec.Account != owner || set.spec.Region != req.Region || delegated && !set.spec.ServiceManaged
	}), nil
}

func (s *Server) actOnSet(req request, act setAction) (any, *apiError) {
	sets, err := s.visibleSets(req)
	for _, set := range sets {
		if req.Stack == set.spec.Name || req.Stack == set.id {
			if set.last != nil {
				set.last.advance()
			}
			return act(set, req)
		}
	}
	return nil, cmp.Or(err, notFound("StackSet"))
}

func onOperation(act func(*LiveStackSet, *operation, request) (any, *apiError)) setAction {
	return func(set *LiveStackSet, req request) (any, *apiError) {
		op := set.operations[req.form.Get("OperationId")]
		if op == nil {
			return nil, notFound("Operation")
		}
		return act(set, op, req)
	}
}

// summaries is the reply of every call that lists something of StackSets.
func summaries[T any](s *Server, req request, all []T) (any, *apiError) {
	items, next, err := page(req, all, s.opts.PageSize)
	return struct {
		Summaries list[T]
		NextToken string `xml:",omitempty"`
	}{items, next}, err
}

type setSummary struct {
	ID                   string `xml:"StackSetId"`
	StackSetName, Status string
}

func (set *LiveStackSet) summary() setSummary { return setSummary{set.id, set.spec.Name, "ACTIVE"} }

func (s *Server) listSets(req request) (any, *apiError) {
	sets, err := s.visibleSets(req)
	if err != nil {
		return nil, err
	}
	var all []setSummary
	for _, set := range sets {
		all = append(all, set.summary())
	}
	return summaries(s, req, all)
}

func (set *LiveStackSet) describe(request) (any, *apiError) {
	type description struct {
		setSummary
		StackSetARN, TemplateBody string
		Parameters                *list[parameter]
		Tags                      *list[keyValue]
	}
	arn := "arn:aws:cloudformation:" + set.spec.Region + ":" + set.spec.Account + ":stackset/" + set.id
	return struct{ StackSet description }{description{set.summary(), arn, set.template, masked(set.spec.Parameters), pairs(set.spec.Tags)}}, nil
}

type instanceSummary struct {
	Account, Region, Status, DriftStatus string
	StackID                              string `xml:"StackId,omitempty"`
	Detailed                             string `xml:"StackInstanceStatus>DetailedStatus"`
	LastDriftCheckTimestamp              string `xml:",omitempty"`
	ParameterOverrides                   *list[parameter]
}

func (in *instance) summary() instanceSummary {
	sum := instanceSummary{
		Account: in.Account, Region: in.Region, Status: "CURRENT", Detailed: "SUCCEEDED",
		DriftStatus: cmp.Or(in.verdict, "NOT_CHECKED"), LastDriftCheckTimestamp: in.checkedAt,
	}
	if in.Outdated || in.stack == nil {
		sum.Status, sum.Detailed = "OUTDATED", "FAILED"
	}
	if in.Suspended {
		sum.Detailed = "SKIPPED_SUSPENDED_ACCOUNT"
	}
	if in.stack != nil {
		sum.StackID = in.stack.arn
	}
	return sum
}

func (set *LiveStackSet) listInstances(req request) (any, *apiError) {
	var all []instanceSummary
	for _, in := range set.instances {
		all = append(all, in.summary())
	}
	return summaries(set.server, req, all)
}

func (set *LiveStackSet) named(req request) *instance {
	return set.find(req.form.Get("StackInstanceAccount"), req.form.Get("StackInstanceRegion"))
}

func (set *LiveStackSet) describeInstance(req request) (any, *apiError) {
	in := set.named(req)
	if in == nil {
		return nil, notFound("StackInstance")
	}
	sum := in.summary()
	sum.ParameterOverrides = masked(in.Overrides)
	return struct{ StackInstance instanceSummary }{sum}, nil
}

func (set *LiveStackSet) detect(req request) (any, *apiError) {
	id := cmp.Or(req.form.Get("OperationId"), set.server.newID())
	if set.operations[id] == nil { // the id is an idempotency token
		if time.Now().Before(set.busyUntil) || set.last != nil && set.last.advance() == "RUNNING" {
			return nil, &apiError{http.StatusConflict, "OperationInProgressException", "Another Operation on StackSet " + set.id + " is in progress"}
		}
		// Both are zero if they are absent.
		count, _ := strconv.Atoi(req.form.Get("OperationPreferences.FailureToleranceCount"))
		percent, _ := strconv.Atoi(req.form.Get("OperationPreferences.FailureTolerancePercentage"))
		set.last = set.start(count + len(set.instances)*percent/100)
		set.operations[id] = set.last
	}
	return struct {
		ID string `xml:"OperationId"`
	}{id}, nil
}

func (*LiveStackSet) describeOperation(op *operation, _ request) (any, *apiError) {
	type state struct{ Action, Status, CreationTimestamp string }
	return struct{ StackSetOperation state }{state{"DETECT_DRIFT", op.advance(), op.began}}, nil
}

func (set *LiveStackSet) listResults(op *operation, req request) (any, *apiError) {
	type result struct{ Account, Region, Status, StatusReason string }
	var all []result
	for _, p := range op.parts {
		all = append(all, result{p.Account, p.Region, p.status, p.reason})
	}
	return summaries(set.server, req, all)
}

// listDrifts also gives the rows of earlier detections. AWS does not say whether it does.
func (set *LiveStackSet) listDrifts(_ *operation, req request) (any, *apiError) {
	in := set.named(req)
	if in == nil || in.stack == nil {
		return nil, notFound("StackInstance")
	}
	var all []driftRow
	for _, id := range slices.Sorted(maps.Keys(in.stack.rows)) {
		row := in.stack.rows[id]
		row.Expected, row.Actual, row.Reason = "", "", ""
		all = append(all, row)
	}
	return summaries(set.server, req, all)
}
