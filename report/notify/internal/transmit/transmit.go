// Package transmit holds what the sinks share: pacing, retries, and errors that
// quote neither a URL nor a reply.
package transmit

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/internal/pace"
)

const (
	// RequestTimeout limits one request.
	RequestTimeout = 30 * time.Second

	tries   = 4
	maxWait = 2 * time.Minute // a longer one is left to the next run
)

// A Failure is a request that did not succeed.
type Failure struct {
	Kind    drift.ErrorKind
	Message string
	// Again says that another try may work, and After how long to wait at least.
	Again bool
	After time.Duration
	// Alone says that this message was refused, and others may pass.
	Alone bool
}

func (f *Failure) Error() string { return f.Message }

// Unwrap returns the kind.
func (f *Failure) Unwrap() error { return f.Kind }

// Unanswered describes the error of an HTTP client in words of its own, since
// the client's would name the URL.
func Unanswered(err error) *Failure {
	f := &Failure{Kind: drift.ErrNetwork, Message: "the connection failed", Again: true}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		f.Message += ": " + errno.Error()
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		f.Message = "the server's name could not be resolved"
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		f.Message, f.Again = "the server's certificate is not trusted", false
	} else if errors.Is(err, context.DeadlineExceeded) {
		f.Kind, f.Message = drift.ErrTimeout, "the server did not answer in time"
	} else if errors.Is(err, context.Canceled) {
		f.Kind, f.Message = drift.ErrCanceled, "sending was cancelled"
	}
	return f
}

// Refused describes a reply that is not a success.
func Refused(resp *http.Response) *Failure {
	code := resp.StatusCode
	f := &Failure{
		Kind: drift.ErrConfiguration, After: retryAfter(resp.Header.Get("Retry-After")),
		Message: strings.TrimSpace("the server answered " + strconv.Itoa(code) + " " + http.StatusText(code)),
	}
	switch {
	case code == http.StatusTooManyRequests, code == http.StatusForbidden && f.After > 0:
		f.Kind, f.Again = drift.ErrThrottled, true
	case code >= http.StatusInternalServerError, code == http.StatusRequestTimeout:
		f.Kind, f.Again = drift.ErrNetwork, true
	case code == http.StatusUnauthorized:
		f.Kind = drift.ErrCredentials
	case code == http.StatusForbidden:
		f.Kind = drift.ErrPermission
	case code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge, code == http.StatusUnprocessableEntity:
		f.Alone = true
	}
	return f
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 24*60*60) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// A Pacer spaces the requests to one service, and tries them again.
type Pacer struct {
	// RetryDelay is the first wait after a failure. Each later one is twice as long.
	RetryDelay time.Duration

	mu        sync.Mutex
	notBefore time.Time // it outlasts a run, so that the next keeps to Retry-After too
}

// Do makes a request until it succeeds or there is no point, and holds the next
// one back for at least gap.
func (p *Pacer) Do(ctx context.Context, gap time.Duration, request func() *Failure) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var failure *Failure
	for try := range tries {
		if err := p.wait(ctx, failure); err != nil {
			return err
		}
		failure = request()
		p.notBefore = time.Now().Add(gap)
		if failure == nil {
			return nil
		}
		p.notBefore = time.Now().Add(max(gap, failure.After))
		if !failure.Again || ctx.Err() != nil || try == tries-1 {
			break
		}
		p.notBefore = time.Now().Add(max(gap, failure.After, p.RetryDelay<<try))
	}
	return failure
}

func (p *Pacer) wait(ctx context.Context, last *Failure) error {
	wait := time.Until(p.notBefore)
	if deadline, ok := ctx.Deadline(); wait > maxWait || ok && p.notBefore.After(deadline) {
		f := Failure{Kind: drift.ErrThrottled, Message: "the service's rate limit applies"}
		if last != nil {
			f = Failure{Kind: last.Kind, Message: last.Message}
		}
		f.Message += ", and a wait of " + wait.Round(time.Second).String() + " is too long"
		return &f
	}
	if err := pace.Sleep(ctx, wait); err != nil {
		return Unanswered(err)
	}
	return nil
}

// Each sends items in order, and returns the first error. It goes on past an
// item that is refused for its content, which would otherwise block the rest in
// every run.
func Each[T any](items []T, send func(T) error) (first error) {
	for _, item := range items {
		err := send(item)
		if first == nil {
			first = err
		}
		if f, ok := errors.AsType[*Failure](err); err != nil && (!ok || !f.Alone) {
			break
		}
	}
	return first
}

// Client returns a copy of base, which may be nil, that has a time limit and
// follows no redirect: that would turn a POST into a GET, or send it elsewhere.
func Client(base *http.Client) *http.Client {
	var client http.Client
	if base != nil {
		client = *base
	}
	if client.Timeout == 0 {
		client.Timeout = RequestTimeout
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client
}

// ParseURL reads an http or https URL. It gives no error, which would quote it.
func ParseURL(text string) (*url.URL, bool) {
	u, err := url.Parse(strings.TrimSpace(text))
	return u, err == nil && u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http")
}
