package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/report"
)

// A work is some roots, with what is laid over the environment to scan them.
type work struct {
	*estate
	folder    string
	roots     []string
	resources int
	env       map[string]string
}

func (e *estate) work(roots, servicesEach int) (*work, error) {
	folder, dirs, err := e.cut(roots, servicesEach)
	return &work{estate: e, folder: folder, roots: dirs, resources: roots * servicesEach * resourcesPerService, env: map[string]string{}}, err
}

// each runs the commands in every root, some roots at a time.
func (w *work) each(ctx context.Context, atOnce int, commands ...[]string) (time.Duration, error) {
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, dir := range w.roots {
		group.Go(func() error {
			for _, args := range commands {
				if err := w.run(ctx, dir, w.env, args...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	return time.Since(start), err
}

var (
	initArgs = []string{"init", "-input=false", "-lockfile=readonly"}
	planArgs = []string{"plan", "-refresh-only", "-input=false", "-lock=false", "-out=tfplan"}
	showArgs = []string{"show", "-json", "tfplan"}
)

func (w *work) environment(cache string) map[string]string {
	env := maps.Clone(w.estate.env)
	maps.Copy(env, w.env)
	env["XDG_CACHE_HOME"] = cache
	return env
}

// newCache returns a cache folder that nothing has used.
func (w *work) newCache() string {
	return filepath.Join(w.dir, fmt.Sprint("cache", time.Now().UnixNano()))
}

// A measure is the cost of one scan.
type measure struct {
	wall time.Duration
	// peak is the most memory that all of its processes held together, in bytes.
	peak int64
}

// cli scans with the driftscan program.
func (w *work) cli(ctx context.Context, cache string, flags ...string) (measure, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(w.dir, "driftscan"), append([]string{"scan", w.folder, "--format=json"}, flags...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = sandbox.Environ(w.environment(cache)), &stdout, &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return measure{}, err
	}
	peak := watchMemory(cmd.Process.Pid)
	_ = cmd.Wait() // the report says how it went
	m := measure{wall: time.Since(start), peak: peak()}
	rep, err := report.ReadJSON(&stdout)
	if err != nil {
		return m, fmt.Errorf("%w\n%s", err, &stderr)
	}
	return m, w.verify(rep)
}

// library scans in this process.
func (w *work) library(ctx context.Context, cache string) (measure, error) {
	start := time.Now()
	engine, err := terraform.New([]string{w.folder}, &terraform.Options{Env: w.environment(cache)})
	if err != nil {
		return measure{}, err
	}
	scanner := drift.Scanner{Engines: []drift.Engine{engine}}
	rep, err := scanner.Scan(ctx)
	if err := errors.Join(err, engine.Close()); err != nil {
		return measure{}, err
	}
	return measure{wall: time.Since(start)}, w.verify(rep)
}

// verify makes sure that a scan was not fast for having read less.
func (w *work) verify(rep *drift.Report) error {
	if c := rep.Counts(); rep.Failed() || c.InSync+c.Modified != w.resources {
		var text bytes.Buffer
		return errors.Join(report.Text(&text, rep, nil), fmt.Errorf("the scan did not read all %d resources:\n%s", w.resources, &text))
	}
	return nil
}
