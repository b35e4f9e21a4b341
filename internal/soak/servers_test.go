//go:build linux

package soak

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// serve keeps no connection open, since an idle one has goroutines in the client.
func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// A link stands between a scan and a server, and can spoil a run of requests.
type link struct {
	url          string
	seen, writes atomic.Int64
	outage       atomic.Pointer[outage]
}

type outage struct {
	after, times int64
	spoil        spoiler
}

// A spoiler answers in place of the server behind a link.
type spoiler func(w http.ResponseWriter, r *http.Request, server http.Handler)

func newLink(t *testing.T, to string) *link {
	target, err := url.Parse(to)
	must(t, err)
	l, server := &link{}, httputil.NewSingleHostReverseProxy(target)
	server.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	l.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			l.writes.Add(1)
		}
		if n, o := l.seen.Add(1), l.outage.Load(); o != nil && n > o.after && n-o.after <= o.times {
			o.spoil(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	return l
}

func cutRequest(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// cutReply has the request take effect, and sends half of the reply.
func cutReply(w http.ResponseWriter, r *http.Request, server http.Handler) {
	reply := httptest.NewRecorder()
	server.ServeHTTP(reply, r)
	maps.Copy(w.Header(), reply.Header())
	w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Next(reply.Body.Len() / 2))
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

// refuse quotes the request's password, as a careless server would.
func refuse(status int) spoiler {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, password, _ := r.BasicAuth()
		http.Error(w, "refused "+password, status)
	}
}

// A backend is the server of Terraform's http backend, with one state.
type backend struct {
	url   string
	state atomic.Pointer[[]byte]
}

func newBackend(t *testing.T, state []byte) *backend {
	b := &backend{}
	b.state.Store(&state)
	b.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = w.Write(*b.state.Load())
		} else if saved, err := io.ReadAll(r.Body); err == nil {
			b.state.Store(&saved)
		}
	}))
	return b
}

// A receiver stands for every sink of alerts, each under its own path.
type receiver struct {
	url   string
	mu    sync.Mutex
	posts map[string]string
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{posts: map[string]string{}}
	r.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		sink, _, _ := strings.Cut(req.URL.Path[1:], "/")
		switch {
		case req.Method == http.MethodGet:
			fmt.Fprint(w, "[]")
		case sink == "github":
			fmt.Fprint(w, `{"number": 1, "labels": [{"name": "driftscan"}]}`)
		case sink == "sns":
			fmt.Fprint(w, "<PublishResponse><PublishResult/></PublishResponse>")
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.posts[sink] += string(body)
	}))
	return r
}

// heard returns all that each sink was sent.
func (r *receiver) heard() map[string]string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.posts)
}
