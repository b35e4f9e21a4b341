package testenv

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/driftscan/driftscan/internal/sandbox"
)

// Env returns a fresh [sandbox.Env] with a temporary HOME. Its AWS endpoint is a
// loopback server that refuses every call; [sandbox.SendAWSTo] Moto's URL to use AWS.
func Env(t testing.TB) map[string]string {
	t.Helper()
	Need(t, sandbox.Terraform)
	Need(t, sandbox.FakeProvider)
	noAWS := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this test has not started moto", http.StatusForbidden)
	}))
	t.Cleanup(noAWS.Close)
	env, err := sandbox.Env(t.TempDir(), noAWS.URL)
	must(t, err)
	return env
}

// Moto starts an empty AWS simulator for the length of the test and returns its URL.
func Moto(t testing.TB) string {
	t.Helper()
	Need(t, sandbox.Python)
	// t.Context would end it before the test's own cleanups have run.
	moto, err := sandbox.StartMoto(context.Background(), nil)
	must(t, err)
	t.Cleanup(moto.Close)
	return moto.URL
}
