package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
)

func TestConformance(t *testing.T) { drifttest.Run(t, deploy) }

// An api is an estate: a server with a handler for each object.
type api struct {
	engine   restEngine
	handlers sync.Map
}

func deploy(t *testing.T, names []string) drifttest.Estate {
	a, manifest := &api{}, map[string]object{}
	for _, name := range names {
		manifest[name] = object{"description": "as declared"}
		a.serve(name, manifest[name])
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler, _ := a.handlers.Load(r.URL.Path[1:])
		handler.(http.HandlerFunc)(w, r)
	}))
	t.Cleanup(server.Close)

	a.engine = restEngine{manifest: filepath.Join(t.TempDir(), "manifest.json"), url: server.URL}
	data, err := json.Marshal(manifest)
	if err == nil {
		err = os.WriteFile(a.engine.manifest, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (a *api) handle(name string, handler http.HandlerFunc) { a.handlers.Store(name, handler) }

func (a *api) serve(name string, live object) {
	a.handle(name, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(live) })
}

func (a *api) Engine() drift.Engine { return a.engine }

func (a *api) Modify(name, value string) { a.serve(name, object{"description": value}) }

func (a *api) PlantSecret(name, secret string) { a.serve(name, object{"password": secret}) }

func (a *api) Delete(name string) { a.handle(name, http.NotFound) }

func (a *api) Break(name string) {
	a.handle(name, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") })
}

func (a *api) Hang(name string) (await func()) {
	reading := make(chan struct{})
	signal := sync.OnceFunc(func() { close(reading) })
	a.handle(name, func(_ http.ResponseWriter, r *http.Request) {
		signal()
		<-r.Context().Done()
	})
	return func() { <-reading }
}
