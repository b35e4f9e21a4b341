package github_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/driftscan/driftscan/report/notify/internal/alerttest"
)

type issue struct {
	Number   int      `json:"number"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	State    string   `json:"state"`
	Labels   []string `json:"labels"`
	comments []string
}

type label struct {
	Name string `json:"name"`
}

type wireIssue struct {
	*issue
	Labels []label `json:"labels"`
}

func (i *issue) wire() wireIssue {
	out := wireIssue{issue: i}
	for _, name := range i.Labels {
		out.Labels = append(out.Labels, label{name})
	}
	return out
}

// A repository serves the issues of acme/infra as GitHub's REST API does, two to a page.
type repository struct {
	url string

	mu     sync.Mutex
	issues []*issue
	writes int
	// intercept, if set, answers the next write, and may serve it as well.
	intercept func(w http.ResponseWriter, serve func())
}

func newRepository(t *testing.T) *repository {
	repo, mux := &repository{}, http.NewServeMux()
	mux.HandleFunc("GET /repos/acme/infra/issues", repo.list)
	mux.HandleFunc("POST /repos/acme/infra/issues", func(w http.ResponseWriter, r *http.Request) {
		created := &issue{Number: len(repo.issues) + 1, State: "open"}
		repo.issues = append(repo.issues, created)
		edit(w, r, created, http.StatusCreated)
	})
	numbered := func(r *http.Request) *issue {
		n, _ := strconv.Atoi(r.PathValue("n"))
		return repo.issues[n-1]
	}
	mux.HandleFunc("PATCH /repos/acme/infra/issues/{n}", func(w http.ResponseWriter, r *http.Request) { edit(w, r, numbered(r), http.StatusOK) })
	mux.HandleFunc("POST /repos/acme/infra/issues/{n}/comments", func(w http.ResponseWriter, r *http.Request) {
		var comment issue
		edit(w, r, &comment, http.StatusCreated)
		numbered(r).comments = append(numbered(r).comments, comment.Body)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		repo.mu.Lock()
		defer repo.mu.Unlock()
		if auth := r.Header.Get("Authorization"); auth != "Bearer "+alerttest.Canary {
			http.Error(w, fmt.Sprintf(`{"message": "Bad credentials: %s"}`, auth), http.StatusUnauthorized)
			return
		}
		if intercept := repo.intercept; r.Method != http.MethodGet {
			if repo.writes, repo.intercept = repo.writes+1, nil; intercept != nil {
				intercept(w, func() { mux.ServeHTTP(httptest.NewRecorder(), r) })
				return
			}
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	repo.url = server.URL
	return repo
}

func (repo *repository) list(w http.ResponseWriter, r *http.Request) {
	found := []wireIssue{}
	for _, i := range repo.issues {
		if i.State == r.FormValue("state") && slices.Contains(i.Labels, r.FormValue("labels")) {
			found = append(found, i.wire())
		}
	}
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	if found = found[2*(page-1):]; len(found) > 2 {
		found = found[:2]
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?page=%d>; rel="next"`, repo.url, r.URL.Path, page+1))
	}
	_ = json.NewEncoder(w).Encode(found)
}

func edit(w http.ResponseWriter, r *http.Request, i *issue, status int) {
	if json.NewDecoder(r.Body).Decode(i) != nil || utf8.RuneCountInString(i.Title) > 256 || utf8.RuneCountInString(i.Body) > 65536 {
		status = http.StatusUnprocessableEntity
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(i.wire())
}
