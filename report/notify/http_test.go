package notify_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/internal/alerttest"
)

var quick = &notify.HTTPOptions{RetryDelay: time.Millisecond}

type request struct {
	header http.Header
	body   []byte
	at     time.Time
}

// listen gives the replies in turn, and then 200. Its URL holds the canary.
func listen(t *testing.T, replies ...http.HandlerFunc) (url string, requests chan request) {
	requests = make(chan request, 100)
	pending := make(chan http.HandlerFunc, len(replies))
	for _, reply := range replies {
		pending <- reply
	}
	close(pending)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- request{r.Header, body, time.Now()}
		if reply := <-pending; reply != nil {
			reply(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/" + alerttest.Canary, requests
}

// answer quotes the request's URL, as many servers do, unless it has a body.
func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		if w.WriteHeader(status); body == "" {
			fmt.Fprint(w, "cannot POST ", r.URL)
		}
		fmt.Fprint(w, body)
	}
}

func sendTo(sink notify.Sink, rep *drift.Report) error {
	n := notify.Notifier{Routes: []notify.Route{{Name: "r", Sink: sink}}, Contact: notify.Contact{OnCall: "<!subteam^S1>", RunbookURL: "https://wiki.test/?a&b|c"}}
	return n.Send(context.Background(), rep)
}

func twoTargets(t *testing.T) *drift.Report {
	var e alerttest.Estate
	e.Queue("a", "q").Delete()
	e.Queue("b", "q").Delete()
	return e.Scan(t.Context())
}

func TestWebhookIsSignedAndBounded(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	e.Flood("a", 500)
	rep := e.Scan(t.Context())
	for _, secret := range []string{"the key\n", "whsec_" + base64.StdEncoding.EncodeToString([]byte("the key"))} {
		url, requests := listen(t)
		sink, err := notify.NewWebhook(url+"\n", secret, nil)
		must(t, err)
		must(t, sendTo(sink, rep))
		r := <-requests
		mac := hmac.New(sha256.New, []byte("the key"))
		fmt.Fprintf(mac, "%s.%s.%s", r.header.Get("Webhook-Id"), r.header.Get("Webhook-Timestamp"), r.body)
		holds(t, r.header.Get("Webhook-Signature"), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		holds(t, string(r.body), `"total_findings":500,"cut":true`)
		var a notify.Alert
		if must(t, json.Unmarshal(r.body, &a)); len(r.body) > 256<<10 || len(a.Findings) < 100 || a.ID != r.header.Get("Webhook-Id") {
			t.Errorf("got %d findings in %d bytes", len(a.Findings), len(r.body))
		}
	}
}

func TestFailuresNeverQuoteTheURL(t *testing.T) {
	t.Parallel()
	rep, down := twoTargets(t), answer(503, "")
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for want, test := range map[string]struct {
		requests int
		replies  []http.HandlerFunc
	}{
		"<nil>": {4, []http.HandlerFunc{down, hangUp}},
		"2 of 2 not delivered: the server answered 503": {4, []http.HandlerFunc{down, down, down, down}},
		"1 of 2 not delivered: the server answered 400": {2, []http.HandlerFunc{answer(400, "")}},
		"the connection failed":                         {4, []http.HandlerFunc{hangUp, hangUp, hangUp, hangUp}},
		"410 Gone (channel_is_archived)":                {1, []http.HandlerFunc{answer(410, "channel_is_archived")}},
		"302 Found":                                     {1, []http.HandlerFunc{answer(302, "", "Location", "/elsewhere")}},
		"a wait of 1h0m0s is too long":                  {1, []http.HandlerFunc{answer(429, "", "Retry-After", "3600")}},
	} {
		url, requests := listen(t, test.replies...)
		sink, err := notify.NewWebhook(url, alerttest.Canary, quick)
		must(t, err)
		err = sendTo(sink, rep)
		if holds(t, fmt.Sprintf("%v %#[1]v %+v %#[2]v", err, sink), want); len(requests) != test.requests || strings.Contains(fmt.Sprint(err), "127.0.0.1") {
			t.Errorf("%s: got %d requests and %v", want, len(requests), err)
		}
	}
	for _, url := range []string{"", alerttest.Canary, "ftp://127.0.0.1/" + alerttest.Canary, "http://127.0.0.1/%zz" + alerttest.Canary} {
		_, err := notify.NewSlack(url, nil)
		holds(t, fmt.Sprint(err), "not an http or https URL")
	}
	_, err := notify.NewWebhook("http://127.0.0.1", "whsec_"+alerttest.Canary, nil)
	holds(t, fmt.Sprint(err), "base64")
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	for _, header := range []func() string{
		func() string { return "1" },
		func() string { return time.Now().Add(2100 * time.Millisecond).UTC().Format(http.TimeFormat) },
	} {
		url, requests := listen(t, func(w http.ResponseWriter, r *http.Request) { answer(429, "", "Retry-After", header())(w, r) })
		sink, err := notify.NewWebhook(url, "", quick)
		must(t, err)
		must(t, sendTo(sink, twoTargets(t)))
		if first, second := <-requests, <-requests; second.at.Sub(first.at) < time.Second || string(first.body) != string(second.body) {
			t.Errorf("tried again after %v with %s", second.at.Sub(first.at), second.body)
		}
	}
}

var slackCode = regexp.MustCompile("(?s)```\n[^`]*\n```|`[^`\n]*`")

// checkSlack holds a message to Slack's limits, and returns what it has outside code.
func checkSlack(t rapid.TB, body []byte) (markup string) {
	var message struct {
		Text   string
		Blocks []struct {
			Text struct {
				Text     string
				Verbatim bool
			}
		}
	}
	must(t, json.Unmarshal(body, &message))
	all := message.Text
	for _, block := range message.Blocks {
		text := block.Text.Text
		if n := utf8.RuneCountInString(text); n == 0 || n > 3000 || !block.Text.Verbatim {
			t.Fatalf("a block of %d characters: %s", n, text)
		}
		all, markup = all+text, markup+slackCode.ReplaceAllString(text, "")
	}
	if len(message.Blocks) > 50 || len(all) > 12_000 {
		t.Fatalf("%d blocks with %d bytes", len(message.Blocks), len(all))
	}
	// Slack obeys angle brackets inside code too.
	if all = strings.NewReplacer("<!subteam^S1>", "", "<https://wiki.test/?a&amp;b%7Cc|Runbook>", "").Replace(all); strings.ContainsAny(all, "<>\x1b\u202e") {
		t.Fatalf("live markup in %s", all)
	}
	return markup
}

func TestSlackKeepsToItsLimits(t *testing.T) {
	t.Parallel()
	var e alerttest.Estate
	e.Flood("a", 100)
	for i := range 25 {
		e.Queue(fmt.Sprint("t", i), "q").Delete()
	}
	url, requests := listen(t)
	sink, err := notify.NewSlack(url, nil)
	must(t, err)
	must(t, sendTo(sink, e.Scan(t.Context())))
	first, second := <-requests, <-requests
	markup := checkSlack(t, first.body) + checkSlack(t, second.body)
	if gap := second.at.Sub(first.at); gap < time.Second || strings.Count(markup, "Drift in") != 26 {
		t.Errorf("got, %v apart:\n%s", gap, markup)
	}
	holds(t, markup, "On call: <!subteam^S1>", "|Runbook>")
	holds(t, string(first.body)+string(second.body), "of 100 findings")
}

func TestHostileTextStaysTextInSlack(t *testing.T) {
	t.Parallel()
	url, requests := listen(t)
	rapid.Check(t, func(t *rapid.T) {
		sink, err := notify.NewSlack(url, nil)
		must(t, err)
		must(t, sendTo(sink, alerttest.Hostile(t)))
		if markup := checkSlack(t, (<-requests).body); strings.Contains(markup, "evil") || strings.Contains(markup, "`") {
			t.Fatalf("outside code: %s", markup)
		}
	})
}
