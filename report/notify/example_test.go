package notify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/report/notify"
)

func Example() {
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert notify.Alert
		if json.NewDecoder(r.Body).Decode(&alert) == nil {
			fmt.Println(alert.Route, alert.Target.ID, alert.Drifted)
		}
	}))
	defer receiver.Close()
	var engine drifttest.Engine
	engine.Add("network", "vpc", "vpc.main", nil).Delete()
	ctx := context.Background()
	rep, _ := (&drift.Scanner{Engines: []drift.Engine{&engine}}).Scan(ctx)

	sink, err := notify.NewWebhook(receiver.URL, "a shared secret", nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	notifier := notify.Notifier{Routes: []notify.Route{{Name: "ops", Sink: sink}}}
	if err := notifier.Send(ctx, rep); err != nil {
		fmt.Println(err)
	}
	// Output: ops network true
}
