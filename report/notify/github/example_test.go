package github_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/github"
)

func Example() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var issue struct{ Title string }
		if json.NewDecoder(r.Body).Decode(&issue) == nil {
			fmt.Println(r.Method, r.URL.Path, issue.Title)
			fmt.Fprint(w, `{"number": 1, "labels": [{"name": "driftscan"}]}`)
		}
	}))
	defer api.Close()
	var engine drifttest.Engine
	engine.Add("network", "vpc", "vpc.main", nil).Delete()
	ctx := context.Background()
	rep, _ := (&drift.Scanner{Engines: []drift.Engine{&engine}}).Scan(ctx)

	// For github.com, the options are nil.
	sink, err := github.New("acme/infra", "token", &github.Options{BaseURL: api.URL, Interval: time.Millisecond})
	if err != nil {
		fmt.Println(err)
		return
	}
	notifier := notify.Notifier{Routes: []notify.Route{{Name: "issues", Sink: sink}}}
	if err := notifier.Send(ctx, rep); err != nil {
		fmt.Println(err)
	}
	// Output: POST /repos/acme/infra/issues Drift in `network`
}
