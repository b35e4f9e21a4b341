package terraform_test

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

func TestTargetsNarrowTheScan(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("base")+thing("wanted", "note = fake_thing.base.id")+thing("other"))
	root.Cloud.Set("wanted", testenv.Attrs{"size": 1})
	root.Cloud.Set("other", testenv.Attrs{"size": 1})
	expect(t, scanOne(t, root, terraform.Options{Targets: []string{" fake_thing.wanted "}}), noError,
		outcomes{"fake_thing.base": "not_targeted", "fake_thing.wanted": modified, "fake_thing.other": "not_targeted"})
	if slices.Contains(root.Cloud.Reads(), "other") {
		t.Error("a resource outside the targets was read")
	}

	mistyped := scanOne(t, root, terraform.Options{Targets: []string{"fake_thing.want"}})
	expect(t, mistyped, drift.ErrNotFound,
		outcomes{"fake_thing.base": "not_targeted", "fake_thing.wanted": "not_targeted", "fake_thing.other": "not_targeted"})
	mentions(t, mistyped.Error, "fake_thing.want matches nothing")
}

func TestTargetsSurviveWhatTheyLeaveOut(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("wanted")+thing("other"))
		root.Cloud.Set("wanted", testenv.Attrs{"size": 1})
		opts := terraform.Options{Targets: []string{"fake_thing.wanted"}}

		root.Write(testenv.Files{"main.tf": thing("wanted") + thing("other", "count = 1")})
		expect(t, scanOne(t, root, opts), noError, outcomes{"fake_thing.wanted": modified, "fake_thing.other[0]": "not_targeted"})

		root.Write(testenv.Files{"main.tf": thing("wanted") + thing("other"), "versions.tf": testenv.RequireFakeV2})
		root.Init("-upgrade")
		result := scanOne(t, root, opts)
		expect(t, result, noError, outcomes{"fake_thing.wanted": modified, "fake_thing.other": "not_targeted"})
		same(t, "differences", changes(recordOf(t, result, "fake_thing.wanted").Differences), []string{"size: null -> 1"})
	})
}

func TestTargetsAmongSeveralRoots(t *testing.T) {
	t.Parallel()
	estate := testenv.NewRoot(t, sandbox.Terraform, nil)
	for _, name := range []string{"a", "b"} {
		root := estate.Sub(name)
		root.Write(testenv.Files{"main.tf": testenv.RequireFake + thing(name)})
		root.Init()
		root.Apply()
	}
	results := scan(t, estate, terraform.Options{Targets: []string{"fake_thing.a", "fake_thing.typo"}})
	expect(t, results[0], noError, outcomes{"fake_thing.a": inSync})
	expect(t, results[1], noError, outcomes{"fake_thing.b": "not_targeted"})
	expectRefusal(t, results[2], drift.ErrNotFound, "no root declares the target fake_thing.typo")
}
