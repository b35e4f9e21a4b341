// Package github keeps one GitHub issue for each target that has findings.
package github

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/report/notify/internal/transmit"
)

// Label marks the issues that a Sink looks after. Since only a repository's
// members can set one, a stranger's issue is never taken for such.
const Label = "driftscan"

// Options adjusts [New]. Nil means the defaults.
type Options struct {
	// BaseURL is the root of the REST API, such as https://HOST/api/v3 for
	// GitHub Enterprise Server. The default is that of github.com.
	BaseURL string
	// Labels are put on new issues, besides [Label].
	Labels []string
	// Client makes the requests. It is never allowed to follow a redirect.
	Client *http.Client
	// Interval is the pause after each write, and the first after a failure.
	// The default is the 1 second that GitHub asks for.
	Interval time.Duration
}

// A Sink opens, updates and closes issues in one repository.
type Sink struct {
	issues      func() *gh.IssuesService // a function, so that fmt cannot reach the token
	owner, repo string
	labels      []string
	interval    time.Duration
	pacer       transmit.Pacer
	budget      budget
}

var repositoryName = regexp.MustCompile(`^([\w-]+)/([\w.-]*[\w-][\w.-]*)$`)

// New returns a sink for the repository OWNER/NAME. The token must be allowed to
// write issues, and is never printed.
func New(repository, token string, opts *Options) (*Sink, error) {
	opts = cmp.Or(opts, &Options{})
	name := repositoryName.FindStringSubmatch(strings.TrimSpace(repository))
	if name == nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "the repository is not written as OWNER/NAME")
	}
	if token = strings.TrimSpace(token); token == "" || strings.ContainsAny(token, " \r\n") {
		return nil, drift.Errorf(drift.ErrConfiguration, "the GitHub token is empty or has a space or line break in it")
	}
	base, ok := transmit.ParseURL(cmp.Or(opts.BaseURL, "https://api.github.com/"))
	if !ok || base.Scheme != "https" && !net.ParseIP(base.Hostname()).IsLoopback() {
		return nil, drift.Errorf(drift.ErrConfiguration, "the address of GitHub's API is not an https URL")
	}
	client, err := gh.NewClient(gh.WithHTTPClient(transmit.Client(opts.Client)), gh.WithAuthToken(token),
		gh.WithURLs(new(base.String()), nil), gh.WithUserAgent("driftscan"), gh.WithDisableRateLimitCheck())
	if err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "setting up the GitHub client: %w", err)
	}
	interval := cmp.Or(opts.Interval, time.Second)
	return &Sink{
		issues: func() *gh.IssuesService { return client.Issues }, owner: name[1], repo: name[2],
		labels: append([]string{Label}, opts.Labels...), interval: interval, pacer: transmit.Pacer{RetryDelay: interval},
	}, nil
}

// Send implements [notify.Sink].
func (s *Sink) Send(ctx context.Context, alerts []notify.Alert, sent func(notify.Alert)) error {
	open, err := s.list(ctx)
	if err != nil {
		return err
	}
	return transmit.Each(alerts, func(a notify.Alert) error {
		err := s.tell(ctx, open[markOf(a).target], a)
		if err == nil {
			sent(a)
		}
		return err
	})
}

// Clear implements [notify.Tracker].
func (s *Sink) Clear(ctx context.Context, alerts []notify.Alert) error {
	open, err := s.list(ctx)
	if err != nil {
		return err
	}
	return transmit.Each(alerts, func(a notify.Alert) error {
		known := open[markOf(a).target]
		if known.number == 0 || known.mode == drift.ModePlan && a.Mode != drift.ModePlan {
			return nil
		}
		return s.tell(ctx, known, a)
	})
}

// An issue is one that is open. The zero value is none.
type issue struct {
	number int
	mark
}

func (s *Sink) list(ctx context.Context) (map[string]issue, error) {
	open := map[string]issue{}
	opts := &gh.IssueListByRepoOptions{State: "open", Labels: []string{Label}, ListOptions: gh.ListOptions{PerPage: 100}}
	for {
		var page []*gh.Issue
		var resp *gh.Response
		err := s.pacer.Do(ctx, 0, func() *transmit.Failure {
			var err error
			page, resp, err = s.issues().ListByRepo(ctx, s.owner, s.repo, opts)
			return failureOf(resp, err)
		})
		if err != nil {
			return nil, err
		}
		for _, found := range page {
			if m, ok := readMark(found.GetBody()); ok && !found.IsPullRequest() {
				open[m.target] = issue{found.GetNumber(), m}
			}
		}
		if resp.NextPage == 0 && resp.After == "" {
			return open, nil
		}
		opts.ListOptions.Page, opts.After = resp.NextPage, resp.After
	}
}

func (s *Sink) tell(ctx context.Context, known issue, a notify.Alert) error {
	missed := slices.ContainsFunc(a.Findings, func(f notify.Finding) bool { return f.Missed })
	switch {
	case known.number == 0 && (a.Open() || missed):
		number, err := s.create(ctx, a)
		if err != nil || a.Open() {
			return err
		}
		return s.update(ctx, number, a)
	case known.number == 0, a.Open() && known.mark == markOf(a) && !a.Reminder && !missed:
		return nil
	}
	// An edit notifies nobody, hence the comment. It comes first, because the
	// edit is what says that the issue is up to date.
	err := s.write(ctx, false, func() (*gh.Response, error) {
		_, resp, err := s.issues().CreateComment(ctx, s.owner, s.repo, known.number, gh.IssueCommentRequest{Body: markdown(a)})
		return resp, err
	})
	if err != nil {
		return err
	}
	return s.update(ctx, known.number, a)
}

func (s *Sink) create(ctx context.Context, a notify.Alert) (int, error) {
	var created *gh.Issue
	err := s.write(ctx, false, func() (resp *gh.Response, err error) {
		created, resp, err = s.issues().Create(ctx, s.owner, s.repo, gh.CreateIssueRequest{Title: title(a), Body: new(body(a)), Labels: s.labels})
		return resp, err
	})
	if err == nil && !slices.ContainsFunc(created.Labels, func(l *gh.Label) bool { return strings.EqualFold(l.GetName(), Label) }) {
		err = drift.Errorf(drift.ErrPermission, "GitHub left the label off issue %d, so it cannot be found again: the token needs push access", created.GetNumber())
	}
	return created.GetNumber(), err
}

// update rewrites an issue, or closes it and leaves it as the record of what was wrong.
func (s *Sink) update(ctx context.Context, number int, a notify.Alert) error {
	change := gh.UpdateIssueRequest{Title: new(title(a)), Body: new(body(a))}
	if !a.Open() {
		change = gh.UpdateIssueRequest{State: new("closed"), StateReason: new("completed")}
	}
	return s.write(ctx, true, func() (*gh.Response, error) {
		_, resp, err := s.issues().Update(ctx, s.owner, s.repo, number, change)
		return resp, err
	})
}
