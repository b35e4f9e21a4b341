package setup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/github"
	"github.com/driftscan/driftscan/report/notify/sns"
)

// WebhookSecretEnv is the environment variable whose value signs the requests to
// the webhooks that are given to [NewFollowUp].
const WebhookSecretEnv = "DRIFTSCAN_WEBHOOK_SECRET" //nolint:gosec // it is a name

// NewFollowUp makes the history and the alert routes that cfg asks for, with
// secrets from the environment. Each of webhooks adds a route that hears of
// everything, in Slack's format if the URL is Slack's. It calls no service.
func NewFollowUp(ctx context.Context, cfg *config.Config, webhooks ...string) (*notify.FollowUp, error) {
	f := &notify.FollowUp{History: cfg.History.Location, Retention: cfg.History.Retention}
	f.Contact = notify.Contact(cfg.Alerts.Contact)
	for _, r := range cfg.Alerts.Routes {
		sink, err := sinkOf(ctx, r, cfg.Profile)
		if err != nil {
			return nil, routeError(r.Name, err)
		}
		f.Routes = append(f.Routes, notify.Route{
			Name: r.Name, Sink: sink, Only: notify.Topic(r.Only), Severity: r.Severity, Selector: r.Selector,
			Remind: r.Remind, Contact: notify.Contact(r.Contact),
		})
	}
	for i, address := range webhooks {
		// A history goes by the name, and one URL must not take the news that is owed to
		// another. Three bytes of a digest give nothing of the URL away.
		sum := sha256.Sum256([]byte(strings.TrimSpace(address)))
		name := fmt.Sprintf("webhook %d (%x)", i+1, sum[:3])
		sink, err := webhookAt(address)
		if err != nil {
			return nil, routeError(name, err)
		}
		f.Routes = append(f.Routes, notify.Route{Name: name, Sink: sink})
	}
	return f, f.Validate()
}

func routeError(name string, err error) error {
	return drift.Errorf(drift.ErrConfiguration, "alert route %q: %w", name, err).WithHint(drift.AsError(err).Hint)
}

func webhookAt(address string) (notify.Sink, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	// Slack's workflow triggers are on the same hosts, and take no blocks.
	if err == nil && (u.Host == "hooks.slack.com" || u.Host == "hooks.slack-gov.com") && strings.HasPrefix(u.Path, "/services/") {
		return notify.NewSlack(address, nil)
	}
	return notify.NewWebhook(address, os.Getenv(WebhookSecretEnv), nil)
}

func sinkOf(ctx context.Context, r config.Route, profile string) (notify.Sink, error) {
	switch {
	case r.Slack != nil:
		address, err := secret(r.Slack.URLEnv)
		if err != nil {
			return nil, err
		}
		return notify.NewSlack(address, nil)
	case r.Webhook != nil:
		address, err := secret(r.Webhook.URLEnv)
		var key string
		if err == nil && r.Webhook.SecretEnv != "" {
			key, err = secret(r.Webhook.SecretEnv)
		}
		if err != nil {
			return nil, err
		}
		return notify.NewWebhook(address, key, nil)
	case r.SNS != nil:
		aws, err := AWSConfig(ctx, profile)
		if err != nil {
			return nil, err
		}
		return sns.New(aws, r.SNS.Topic, &sns.Options{JSON: r.SNS.JSON})
	case r.GitHub != nil:
		token, err := secret(r.GitHub.TokenEnv)
		if err != nil {
			return nil, err
		}
		return github.New(r.GitHub.Repository, token, &github.Options{BaseURL: r.GitHub.BaseURL, Labels: r.GitHub.Labels})
	}
	return nil, drift.Errorf(drift.ErrConfiguration, "it has no destination")
}

func secret(variable string) (string, error) {
	value := strings.TrimSpace(os.Getenv(variable))
	if value == "" {
		return "", drift.Errorf(drift.ErrConfiguration, "the environment variable %s is empty or not set", variable).
			WithHint("Set it, or give --no-alerts to scan without alerts.")
	}
	return value, nil
}
