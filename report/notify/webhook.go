package notify

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify/internal/transmit"
)

const maxWebhookBody = 256 << 10

// A Webhook posts each alert as JSON, with the headers of Standard Webhooks.
type Webhook struct {
	post poster
	sign func(id string, at time.Time, body []byte) (string, error)
}

// NewWebhook returns a sink for a URL, which is never printed. A secret that
// starts with whsec_ is the key in base64, and any other is the key itself.
// With an empty one, requests are not signed.
func NewWebhook(url, secret string, opts *HTTPOptions) (*Webhook, error) {
	post, err := newPoster(url, 0, opts)
	if err != nil {
		return nil, err
	}
	if secret = strings.TrimSpace(secret); secret == "" {
		return &Webhook{post: post}, nil
	}
	signer, err := webhooks.NewWebhookRaw([]byte(secret))
	if strings.HasPrefix(secret, "whsec_") {
		signer, err = webhooks.NewWebhook(secret)
	}
	if err != nil || secret == "whsec_" {
		return nil, drift.Errorf(drift.ErrConfiguration, "the webhook's secret starts with whsec_, but no key in base64 follows")
	}
	return &Webhook{post, signer.Sign}, nil
}

// Send implements [Sink].
func (w *Webhook) Send(ctx context.Context, alerts []Alert, sent func(Alert)) error {
	return transmit.Each(alerts, func(a Alert) error {
		body, err := a.JSON(maxWebhookBody)
		if err != nil {
			return err
		}
		err = w.post(ctx, body, func(h http.Header) error {
			now := time.Now()
			h.Set(webhooks.HeaderWebhookID, a.ID)
			h.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
			if w.sign == nil {
				return nil
			}
			signature, err := w.sign(a.ID, now, body)
			h.Set(webhooks.HeaderWebhookSignature, signature)
			return err
		})
		if err == nil {
			sent(a)
		}
		return err
	})
}
