package drift_test

import (
	"testing"

	"github.com/driftscan/driftscan/drift"
)

func TestAnARNIsScrubbedLikeAnID(t *testing.T) {
	const prefix = "arn:aws:sqs:eu-west-1:123456789012:"
	var secrets drift.Secrets
	secrets.Add("long-secret-name", "222222222222")
	for _, c := range []struct{ in, want [3]string }{ // id, ARN and account
		{[3]string{"jobs", prefix + "jobs", "123456789012"}, [3]string{"jobs", prefix + "jobs", "123456789012"}},
		{[3]string{drift.Withheld, prefix + "pin", ""}, [3]string{drift.Withheld, "arn:aws:sqs:" + drift.Withheld, ""}},
		{[3]string{"q", prefix + "long-secret-name", "222222222222"}, [3]string{"q", prefix + drift.Withheld, drift.Withheld}},
	} {
		result := drift.Result{Resources: []drift.Resource{{ID: c.in[0], ARN: c.in[1], Account: c.in[2]}}}
		secrets.ScrubResult(&result)
		if res := result.Resources[0]; [3]string{res.ID, res.ARN, res.Account} != c.want {
			t.Errorf("got %+v, want %q", res, c.want)
		}
	}
}
