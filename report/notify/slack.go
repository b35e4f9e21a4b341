package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/driftscan/driftscan/report/internal/safetext"
	"github.com/driftscan/driftscan/report/notify/internal/transmit"
)

// Slack's limits. It does not document that of a whole message, but refuses
// blocks from about 13,000 characters on.
const (
	slackGap     = time.Second
	slackBlocks  = 50
	slackText    = 3000
	slackMessage = 10_000
)

// Slack posts to an incoming webhook, with as many alerts in a message as fit.
type Slack struct{ post poster }

// NewSlack returns a sink for the URL of an incoming webhook, which is never printed.
func NewSlack(url string, opts *HTTPOptions) (*Slack, error) {
	post, err := newPoster(url, slackGap, opts)
	if err != nil {
		return nil, err
	}
	return &Slack{post}, nil
}

type slackPost struct {
	// Text is what a notification shows.
	Text        string       `json:"text"`
	Markup      bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
	Blocks      []slackBlock `json:"blocks"`

	alerts []Alert
	size   int
}

type slackBlock struct {
	Type string      `json:"type"`
	Text slackMarkup `json:"text"`
}

type slackMarkup struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Verbatim keeps Slack from turning @names, #channels and URLs into links.
	Verbatim bool `json:"verbatim"`
}

// Send implements [Sink].
func (s *Slack) Send(ctx context.Context, alerts []Alert, sent func(Alert)) error {
	return transmit.Each(slackPosts(alerts), func(p *slackPost) error {
		if more := len(p.alerts) - 1; more > 0 {
			p.Text += fmt.Sprintf(" (and %d more)", more)
		}
		body, err := json.Marshal(p)
		if err != nil {
			return err
		}
		if err := s.post(ctx, body, nil); err != nil {
			return err
		}
		for _, a := range p.alerts {
			sent(a)
		}
		return nil
	})
}

func slackPosts(alerts []Alert) (posts []*slackPost) {
	const blockOverhead = 80
	var p *slackPost
	for _, a := range alerts {
		sections := slackSections(a)
		size := len(strings.Join(sections, "")) + len(sections)*blockOverhead
		if p == nil || len(p.Blocks)+len(sections) > slackBlocks || p.size+size > slackMessage {
			p = &slackPost{Text: a.Title(slackCode)}
			posts = append(posts, p)
		}
		p.alerts, p.size = append(p.alerts, a), p.size+size
		for _, text := range sections {
			p.Blocks = append(p.Blocks, slackBlock{"section", slackMarkup{"mrkdwn", text, true}})
		}
	}
	return posts
}

var (
	slackEscape  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	slackMention = regexp.MustCompile(`^<(@[UW][A-Z0-9]+|!subteam\^[A-Z0-9]+|!here|!channel)>$`)
)

func slackCode(text string) string { return slackEscape(safetext.Code(text)) }

func slackLine(text string) string { return slackEscape(safetext.Unticked(text)) }

func slackSections(a Alert) []string {
	const fence = "```"
	icon := ":white_check_mark:"
	if a.Failed {
		icon = ":construction:"
	} else if a.Drifted {
		icon = ":rotating_light:"
	}
	sections := []string{
		icon + " *" + a.Title(slackCode) + "*",
		fence + "\n" + a.Text(slackText-2*len(fence+"\n"), slackLine) + "\n" + fence,
	}
	var contacts []string
	// An all-clear wakes nobody.
	if slackMention.MatchString(a.OnCall) && a.Open() {
		contacts = append(contacts, "On call: "+a.OnCall)
	} else if a.OnCall != "" {
		contacts = append(contacts, "On call: "+slackCode(a.OnCall))
	}
	for _, link := range a.Links() {
		text := "<" + slackEscape(link.URL) + "|" + link.Name + ">"
		if len(strings.Join(append(contacts, text), " · ")) <= slackText {
			contacts = append(contacts, text)
		}
	}
	if len(contacts) > 0 {
		sections = append(sections, strings.Join(contacts, " · "))
	}
	return sections
}
