package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/sandbox"
)

// A benchmark prints its own lines.
type benchmark struct {
	name     string
	services int
	run      func(context.Context, *estate) error
}

var benchmarks = []benchmark{
	{"cold", 24, cold}, {"remote", 24, remote}, {"single", 1, single}, {"latency", 24, latency}, {"large", 96, large},
}

// repeats is how often a short scan is timed. The median counts.
const repeats = 3

func median(scan func() (measure, error)) (measure, error) {
	var all []measure
	for range repeats {
		m, err := scan()
		if err != nil {
			return m, err
		}
		all = append(all, m)
	}
	slices.SortFunc(all, func(a, b measure) int { return int(a.wall - b.wall) })
	middle := all[len(all)/2]
	for _, m := range all {
		middle.peak = max(middle.peak, m.peak)
	}
	return middle, nil
}

func line(what string, m measure, baseline time.Duration) {
	fmt.Printf("  %-44s %7.2f s", what, m.wall.Seconds())
	if baseline > 0 {
		fmt.Printf(" %6.1fx", baseline.Seconds()/m.wall.Seconds())
	}
	if m.peak > 0 {
		fmt.Printf(" %6d MB", m.peak/1e6)
	}
	fmt.Println()
}

// compare times the CLI and the library against a baseline.
func (w *work) compare(ctx context.Context, baseline time.Duration, state string, cache func() string) error {
	cli, err := median(func() (measure, error) { return w.cli(ctx, cache()) })
	if err != nil {
		return err
	}
	line("driftscan, "+state, cli, baseline)
	library, err := median(func() (measure, error) { return w.library(ctx, cache()) })
	line("the library, "+state, library, baseline)
	return err
}

// warmCache returns a cache that holds the provider and its schema.
func (e *estate) warmCache(ctx context.Context) (func() string, error) {
	w, err := e.work(1, 1)
	if err != nil {
		return nil, err
	}
	cache := w.newCache()
	_, err = w.cli(ctx, cache)
	return func() string { return cache }, err
}

// fromScratch times init, plan and show on one copy of some roots, and returns another.
func (e *estate) fromScratch(ctx context.Context, roots, atOnce int, prepare ...func(*work, context.Context) error) (*work, time.Duration, error) {
	plain, plainErr := e.work(roots, 1)
	fresh, freshErr := e.work(roots, 1)
	if err := errors.Join(plainErr, freshErr); err != nil {
		return nil, 0, err
	}
	for _, step := range prepare {
		if err := errors.Join(step(plain, ctx), step(fresh, ctx)); err != nil {
			return nil, 0, err
		}
	}
	baseline, err := plain.each(ctx, atOnce, initArgs, planArgs, showArgs)
	line(fmt.Sprintf("init + plan + show, %d at a time", atOnce), measure{wall: baseline}, 0)
	return fresh, baseline, err
}

func cold(ctx context.Context, e *estate) error {
	fmt.Println("24 roots of 20 resources")
	w, baseline, err := e.fromScratch(ctx, 24, 2)
	if err != nil {
		return err
	}
	return w.compare(ctx, baseline, "cold cache", w.newCache)
}

func remote(ctx context.Context, e *estate) error {
	fmt.Println("24 roots of 20 resources, with their states in S3")
	w, baseline, err := e.fromScratch(ctx, 24, 2, (*work).moveStatesToS3)
	if err != nil {
		return err
	}
	return w.compare(ctx, baseline, "cold cache", w.newCache)
}

func single(ctx context.Context, e *estate) error {
	fmt.Println("1 root of 20 resources")
	cache, cacheErr := e.warmCache(ctx)
	w, baseline, err := e.fromScratch(ctx, 1, 1)
	if err := errors.Join(cacheErr, err); err != nil {
		return err
	}
	return w.compare(ctx, baseline, "warm cache", cache)
}

func latency(ctx context.Context, e *estate) error {
	fmt.Println("24 initialised roots, 50 ms added to every AWS call")
	moto, urlErr := url.Parse(e.env["AWS_ENDPOINT_URL"])
	cache, cacheErr := e.warmCache(ctx)
	w, err := e.work(24, 1)
	if err := errors.Join(urlErr, cacheErr, err); err != nil {
		return err
	}
	proxy := httputil.NewSingleHostReverseProxy(moto)
	slow := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		time.Sleep(50 * time.Millisecond)
		proxy.ServeHTTP(rw, r)
	}))
	defer slow.Close()
	sandbox.SendAWSTo(w.env, slow.URL)
	if _, err := w.each(ctx, 2, initArgs); err != nil {
		return err
	}
	var times []time.Duration
	for _, atOnce := range []int{2, 4} {
		wall, err := w.each(ctx, atOnce, planArgs, showArgs)
		if err != nil {
			return err
		}
		line(fmt.Sprintf("plan + show, %d at a time", atOnce), measure{wall: wall}, 0)
		times = append(times, wall)
	}
	return w.compare(ctx, slices.Min(times), "warm cache", cache)
}

func large(ctx context.Context, e *estate) error {
	if err := manyRoots(ctx, e); err != nil {
		return err
	}
	return oneBigRoot(ctx, e)
}

func manyRoots(ctx context.Context, e *estate) error {
	fmt.Println("More roots, cold cache")
	for _, roots := range []int{24, 96} {
		w, err := e.work(roots, 1)
		if err != nil {
			return err
		}
		m, err := w.cli(ctx, w.newCache())
		if err != nil {
			return err
		}
		line(fmt.Sprintf("driftscan, %d roots, %.3f s each", roots, m.wall.Seconds()/float64(roots)), m, 0)
	}
	return nil
}

func oneBigRoot(ctx context.Context, e *estate) error {
	fmt.Println("1 root of 1,000 resources")
	w, err := e.work(1, 50)
	if err != nil {
		return err
	}
	plain, err := w.cli(ctx, w.newCache(), "--no-provider-host")
	if err != nil {
		return err
	}
	line("driftscan --no-provider-host", plain, 0)
	hosted, err := w.cli(ctx, w.newCache())
	line("driftscan, cold cache", hosted, plain.wall)
	return err
}
