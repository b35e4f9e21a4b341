package notify

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify/internal/transmit"
)

// HTTPOptions adjusts a sink that speaks HTTP. Nil means the defaults.
type HTTPOptions struct {
	// Client makes the requests. It is never allowed to follow a redirect.
	Client *http.Client
	// RetryDelay is the first wait after a failure, 1 second by default.
	RetryDelay time.Duration
}

// A poster sends JSON to a URL. It is a function so that no verb of fmt can
// print the URL. sign may be nil.
type poster func(ctx context.Context, body []byte, sign func(http.Header) error) error

// errorCode is all of a reply that is safe to print, such as Slack's channel_not_found.
var errorCode = regexp.MustCompile(`^[a-z]{2,12}(_[a-z]{2,12}){1,5}$`)

func newPoster(rawURL string, gap time.Duration, opts *HTTPOptions) (poster, error) {
	u, ok := transmit.ParseURL(rawURL)
	if !ok {
		return nil, drift.Errorf(drift.ErrConfiguration, "the webhook's address is not an http or https URL")
	}
	opts = cmp.Or(opts, &HTTPOptions{})
	client, pacer := transmit.Client(opts.Client), &transmit.Pacer{RetryDelay: cmp.Or(opts.RetryDelay, time.Second)}
	return func(ctx context.Context, body []byte, sign func(http.Header) error) error {
		return pacer.Do(ctx, gap, func() *transmit.Failure {
			req, err := http.NewRequestWithContext(ctx, http.MethodPost, u.String(), bytes.NewReader(body))
			if err == nil && sign != nil {
				err = sign(req.Header)
			}
			if err != nil {
				return &transmit.Failure{Kind: drift.ErrInternal, Message: "the request could not be made"}
			}
			req.Header.Set("Content-Type", "application/json")
			req.Header.Set("User-Agent", "driftscan")
			resp, err := client.Do(req)
			if err != nil {
				return transmit.Unanswered(err)
			}
			defer resp.Body.Close()
			reply, _ := io.ReadAll(io.LimitReader(resp.Body, 4096)) // The status is the answer.
			if resp.StatusCode/100 == 2 {
				return nil
			}
			failure := transmit.Refused(resp)
			if code := string(bytes.TrimSpace(reply)); errorCode.MatchString(code) && !strings.Contains(rawURL, code) {
				failure.Message += " (" + code + ")"
			}
			return failure
		})
	}, nil
}
