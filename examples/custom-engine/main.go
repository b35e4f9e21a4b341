// Custom-engine shows a drift.Engine of one's own. It compares the objects of a
// REST API with a manifest.
//
//	custom-engine MANIFEST URL
//
// The manifest, such as {"checkout": {"enabled": true}}, gives for each name the
// JSON object that GET URL/name should return.
//
// It exits with 0 for no drift, 1 for a failure, 2 for drift and 3 for both.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

type object = map[string]any

// A restEngine has one target, its manifest. Time limits, disclosure and the
// verdict are left to the Scanner.
type restEngine struct{ manifest, url string }

func (restEngine) Name() string { return "rest" }

func (e restEngine) Targets(context.Context) ([]drift.Target, error) {
	return []drift.Target{{Engine: e.Name(), ID: filepath.Base(e.manifest)}}, nil
}

func (e restEngine) Detect(ctx context.Context, t drift.Target) ([]drift.Result, error) {
	result := drift.Result{Target: t}
	if t.ID != filepath.Base(e.manifest) {
		return nil, drift.Errorf(drift.ErrNotFound, "there is no manifest %q", t.ID)
	}
	file, err := os.Open(e.manifest)
	if err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "%w", err)
	}
	defer file.Close()
	manifest, err := decode[object](file)
	if err != nil || len(manifest) == 0 {
		return nil, drift.Errorf(drift.ErrConfiguration, "%s is not a JSON object of one or more objects", t.ID)
	}

	for _, name := range slices.Sorted(maps.Keys(manifest)) {
		res := drift.Resource{Address: name, Type: "object", Status: drift.InSync}
		live, found, err := e.get(ctx, name)
		switch {
		case err != nil: // One failed read neither looks clean nor stops the others.
			res.Status, res.Reason, res.Notes = drift.NotChecked, drift.ReasonReadFailed, []string{err.Error()}
			result.Error = drift.Errorf(drift.ErrRead, "some objects could not be read")
		case !found:
			res.Status = drift.Deleted
		case !reflect.DeepEqual(manifest[name], live):
			res.Status, res.Differences = drift.Modified, compare(manifest[name], live)
		}
		result.Resources = append(result.Resources, res)
	}
	if result.Error != nil {
		return []drift.Result{result}, result.Error
	}
	return []drift.Result{result}, nil
}

func (e restEngine) get(ctx context.Context, name string) (live object, found bool, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(e.url, "/")+"/"+url.PathEscape(name), nil)
	if err != nil {
		return nil, false, errors.New("the URL is not valid")
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, false, errors.Unwrap(err) // without the URL, which may hold a token
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK:
		live, err = decode[any](resp.Body)
		return live, true, err
	case http.StatusNotFound:
		return nil, false, nil
	}
	return nil, false, fmt.Errorf("HTTP status %d", resp.StatusCode)
}

// decode reads a JSON object. Numbers stay exact.
func decode[T any](r io.Reader) (members map[string]T, err error) {
	dec := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	dec.UseNumber()
	err = dec.Decode(&members)
	return members, err
}

func compare(expected, live object) (differences []drift.Difference) {
	both := object{}
	maps.Copy(both, expected)
	maps.Copy(both, live)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		want, isExpected := expected[key]
		got, isLive := live[key]
		switch {
		case !isExpected:
			differences = append(differences, drift.Difference{Path: key, Kind: drift.Add, Actual: drift.ValueOf(got)})
		case !isLive:
			differences = append(differences, drift.Difference{Path: key, Kind: drift.Remove, Expected: drift.ValueOf(want)})
		case !reflect.DeepEqual(want, got):
			differences = append(differences, drift.Difference{Path: key, Kind: drift.NotEqual, Expected: drift.ValueOf(want), Actual: drift.ValueOf(got)})
		}
	}
	return differences
}

func main() {
	code, err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "custom-engine:", err)
		code |= drift.ExitFailed
	}
	os.Exit(code)
}

func run() (code int, err error) {
	// Left alone, a panic would exit with 2, which means drift.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic with a value of type %T", p)
		}
	}()
	if len(os.Args) != 3 {
		return 0, errors.New("usage: custom-engine MANIFEST URL")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	scanner := drift.Scanner{Engines: []drift.Engine{restEngine{manifest: os.Args[1], url: os.Args[2]}}}
	rep, _ := scanner.Scan(ctx) // The error is in the report.
	return rep.ExitCode(nil), report.Text(os.Stdout, rep, nil)
}
