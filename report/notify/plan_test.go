package notify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report/notify"
)

func TestOnlyAPlanThatABrowserOpensIsALink(t *testing.T) {
	t.Parallel()
	for place, wantLink := range map[string]bool{"/plans/a.tfplan": false, "s3://plans/a.tfplan": false, "https://example.com/a.tfplan": true} {
		a := notify.Alert{Drifted: true, PlanURL: place}
		linked, told := slices.Contains(a.Links(), notify.Link{Name: "Plan", URL: place}), strings.Contains(a.Text(2000, nil), place)
		if linked != wantLink || told == wantLink {
			t.Errorf("%s: as a link %t, as text %t", place, linked, told)
		}
	}
}
