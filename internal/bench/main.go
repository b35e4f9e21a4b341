// Bench times scans of a Terraform estate on moto against plain Terraform. The
// method and the figures are in docs/performance.md.
//
//	go run ./internal/bench [-pause] [cold] [remote] [single] [latency] [large]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"github.com/driftscan/driftscan/internal/sandbox"
)

func main() {
	pause := flag.Bool("pause", false, "deploy the estate and wait for an interrupt, to profile by hand")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, flag.Args(), *pause)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string, pause bool) (err error) {
	chosen := slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool { return len(names) > 0 && !slices.Contains(names, b.name) })
	if len(chosen) < len(names) {
		return errors.New("the benchmarks are cold, remote, single, latency and large")
	}
	e := &estate{}
	if e.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(e.dir)) }()
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", e.dir, "./examples/driftscan").CombinedOutput(); err != nil {
		return fmt.Errorf("building driftscan: %w\n%s", err, output)
	}
	if e.terraform, err = sandbox.Terraform.Path(); err != nil {
		return err
	}
	if err := sandbox.ForgetUserSettings(); err != nil {
		return err
	}
	// Moto's reads slow down as it fills, so each benchmark deploys only what it needs.
	for _, b := range chosen {
		if pause {
			b.run = await
		}
		if err := b.onNewCloud(ctx, e); err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	return nil
}

func (b benchmark) onNewCloud(ctx context.Context, e *estate) error {
	moto, err := sandbox.StartMoto(ctx, nil)
	if err != nil {
		return err
	}
	defer moto.Close()
	if e.env, err = sandbox.Env(e.dir, moto.URL); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Deploying %d resources.\n", b.services*resourcesPerService)
	if err := errors.Join(os.RemoveAll(e.source()), e.deploy(ctx, b.services)); err != nil {
		return err
	}
	return b.run(ctx, e)
}

// await prints where the roots are and their environment.
func await(ctx context.Context, e *estate) error {
	folder, _, err := e.cut(e.services, 1)
	if err != nil {
		return err
	}
	for _, setting := range append(sandbox.Environ(e.env), "ROOTS="+folder) {
		fmt.Println(setting)
	}
	<-ctx.Done()
	return ctx.Err()
}
