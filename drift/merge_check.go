package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/driftscan/driftscan/internal/lists"
)

// maxNamed is how many shards or problems an error names.
const maxNamed = 8

const sameRunHint = "Merge the reports of one run, whose shards all had the same commit, options and credentials."

// mismatches says what keeps the reports from being the shards of one scan.
func mismatches(shards []*Report, rules Rules) (problems []*Error) {
	want := rules.digest()
	for _, shard := range shards {
		var problem *Error
		switch scope := shard.scope(); {
		case scope.Shard.validate() != nil:
			return []*Error{Errorf(ErrConfiguration, "the report that started at %s is not a shard", shard.StartedAt.Format("2006-01-02 15:04:05 MST")).
				WithHint("Only the shards of one scan can be merged.")}
		case scope.Rules != "" && scope.Rules != want:
			problem = Errorf(ErrConfiguration, "the shards had other ignore or severity rules than the merge").
				WithHint("Give the merge the same configuration file as the shards.")
		default:
			problem = scope.mismatch(shards[0].scope())
		}
		problems = append(problems, problem)
	}
	problems = append(problems, mixedModes(shards))
	problems = append(problems, miscounted(shards)...)
	return slices.DeleteFunc(problems, func(e *Error) bool { return e == nil })
}

func (s *Scope) mismatch(first *Scope) *Error {
	var how string
	switch only := cmp.Or(s.foundBeyond(first), first.foundBeyond(s)); {
	case s.Shard.Count != first.Shard.Count:
		how = "split the scan in different ways"
	case !s.Selector.Equal(first.Selector):
		how = fmt.Sprintf("had different selectors, %q and %q", first.Selector, s.Selector)
	case only != "":
		how = "discovered different targets: " + only
	case s.Request != first.Request:
		how = "were asked for different things"
	default:
		return nil
	}
	return Errorf(ErrConfiguration, "shards %s and %s %s", first.Shard, s.Shard, how).WithHint(sameRunHint)
}

// foundBeyond names a target that s has and other lacks, if there is one.
func (s *Scope) foundBeyond(other *Scope) string {
	for _, engine := range slices.Sorted(maps.Keys(s.Targets)) {
		if slices.Equal(s.Targets[engine], other.Targets[engine]) {
			continue
		}
		for _, id := range s.Targets[engine] {
			if !other.Has(engine, id) {
				return fmt.Sprintf("only %s found %s", s.Shard, id)
			}
		}
	}
	return ""
}

func mixedModes(shards []*Report) *Error {
	type use struct {
		mode  Mode
		shard Shard
	}
	byEngine := map[string]use{}
	for _, shard := range shards {
		for _, result := range shard.Results {
			own := use{result.Mode, shard.scope().Shard}
			switch first := byEngine[result.Target.Engine]; {
			case first.mode == "":
				byEngine[result.Target.Engine] = own
			case own.mode != "" && own.mode != first.mode:
				return Errorf(ErrConfiguration, "shard %s ran in the mode %s and shard %s in the mode %s", first.shard, first.mode, own.shard, own.mode).
					WithHint(sameRunHint)
			}
		}
	}
	return nil
}

func miscounted(shards []*Report) (problems []*Error) {
	count, given := shards[0].scope().Shard.Count, map[Shard]int{}
	for _, shard := range shards {
		s := shard.scope().Shard
		if given[s]++; given[s] == 2 {
			problems = append(problems, Errorf(ErrConfiguration, "shard %s is given more than once", s).WithHint(sameRunHint))
		}
	}
	var missing []string
	for i := range count {
		if given[Shard{i, count}] == 0 {
			missing = append(missing, strconv.Itoa(i)+"/"+strconv.Itoa(count))
		}
	}
	if len(missing) > 0 {
		problems = append(problems, Errorf(ErrNotFound, "there is no report of shard %s", lists.Some(missing, maxNamed, ", ")).
			WithHint("Look at the log of each such job: it ended before it could write one."))
	}
	return problems
}

// errorsOf returns the errors of the shards as wholes. One that all share is the
// scan's, and is given as it is.
func errorsOf(shards []*Report) (errs []*Error) {
	shared := !slices.ContainsFunc(shards, func(r *Report) bool {
		return r.Error == nil || r.Error.Message != shards[0].Error.Message
	})
	if shared {
		return []*Error{shards[0].Error}
	}
	for _, shard := range shards {
		if shard.Error != nil {
			e := *shard.Error
			errs = append(errs, located(&e, "shard "+shard.scope().Shard.String()))
		}
	}
	return errs
}

// oneError joins the messages, under the kind and hint of the first.
func oneError(errs []*Error) *Error {
	if len(errs) == 0 {
		return nil
	}
	var messages []string
	for _, e := range errs {
		if !slices.Contains(messages, e.Message) {
			messages = append(messages, e.Message)
		}
	}
	joined := *errs[0]
	joined.Message = lists.Some(messages, maxNamed, "; ")
	return &joined
}
