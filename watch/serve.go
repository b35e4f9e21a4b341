package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// DefaultAddress is on loopback, since the metrics name every target.
const DefaultAddress = "127.0.0.1:9747"

// Listen opens an address for [Watcher.Serve]: HOST:PORT, :PORT for every
// interface, or a PORT alone for loopback. The default is [DefaultAddress].
func Listen(ctx context.Context, address string) (net.Listener, error) {
	if address = cmp.Or(address, DefaultAddress); strings.Trim(address, "0123456789") == "" {
		address = "127.0.0.1:" + address
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "serving /metrics and /healthz: %w", err).WithHint("Give a free address, as HOST:PORT.")
	}
	return listener, nil
}

// Serve is [Watcher.Run] with [Watcher.Handler] on the listener, which it closes.
// It returns nil once ctx has ended, or stops early with the server's error.
func (w *Watcher) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: w.Handler(), ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	running, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		err := server.Serve(listener)
		stop()
		served <- err
	}()
	w.Run(running)
	_ = server.Close() // the listener is all that can fail to close
	if err := <-served; ctx.Err() == nil {
		return err
	}
	return nil
}

// Handler serves /metrics in Prometheus's text format, and /healthz as JSON, with
// status 503 for as long as the last cycle of any schedule has failed.
func (w *Watcher) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		w.writeMetrics(out)
	})
	mux.HandleFunc("GET /healthz", w.serveHealth)
	return mux
}

func (w *Watcher) serveHealth(out http.ResponseWriter, _ *http.Request) {
	health := struct {
		Healthy     bool      `json:"healthy"`
		LastSuccess time.Time `json:"last_success,omitzero"`
		Schedules   []Status  `json:"schedules"`
	}{Healthy: true, Schedules: w.Status()}
	for _, s := range health.Schedules {
		if health.Healthy = health.Healthy && !s.Failing; s.LastSuccess.After(health.LastSuccess) {
			health.LastSuccess = s.LastSuccess
		}
	}
	out.Header().Set("Content-Type", "application/json")
	if !health.Healthy {
		out.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(out).Encode(health) // it fails only if the client has gone
}
