package examples_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/drift/drifttest"
	"github.com/driftscan/driftscan/drift/history"
	"github.com/driftscan/driftscan/report"
)

// timeCommand times the built program in a folder with these files. It also
// reports the processor's time, which other work on the machine hardly changes.
func timeCommand(b *testing.B, files map[string]string, code int, args ...string) {
	dir := b.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			b.Fatal("cannot write", name)
		}
	}
	var cpu time.Duration
	for b.Loop() {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(b.Context(), filepath.Join(binDir, "driftscan"), args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir}, &stderr
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
			b.Fatalf("got %v, want exit code %d:\n%s", err, code, &stderr)
		}
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
}

func BenchmarkHelp(b *testing.B) { timeCommand(b, nil, 0, "--help") }

// manyRoots gives each root one file, beside a shared module of 20 resources.
func manyRoots(count int, file, text string) map[string]string {
	files := map[string]string{}
	for i := range 20 {
		files["module/main.tf"] += fmt.Sprintf("resource \"aws_instance\" \"web%d\" {\n  lifecycle {\n    ignore_changes = [ami]\n  }\n}\n", i)
	}
	for i := range count {
		files[fmt.Sprintf("team%d/env%d/%s", i/5, i%5, file)] = text
	}
	return files
}

func BenchmarkRoots(b *testing.B) {
	const root = "terraform {\n  backend \"s3\" {}\n}\nmodule \"m\" {\n  source = \"../../module\"\n}\n"
	const unit = "terraform {\n  source = \"../../module\"\n}\n"
	for _, command := range []string{"discover", "audit", "scan --dry-run"} {
		args := strings.Fields(command)
		for _, count := range []int{100, 1000} {
			b.Run(fmt.Sprint(command, "/roots=", count), func(b *testing.B) { timeCommand(b, manyRoots(count, "main.tf", root), 0, args...) })
			b.Run(fmt.Sprint(command, "/units=", count), func(b *testing.B) { timeCommand(b, manyRoots(count, "terragrunt.hcl", unit), 0, args...) })
		}
	}
}

// BenchmarkReport shows a saved report as text. One resource in ten has drifted,
// and there is an ignore rule for every hundred.
func BenchmarkReport(b *testing.B) {
	for _, records := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			var engine drifttest.Engine
			rules := bytes.NewBufferString("ignore:\n")
			for i := range records {
				address := fmt.Sprint("bucket.b", i)
				bucket := engine.Add(fmt.Sprint("root", i/50), "bucket", address, map[string]any{"acl": "private"})
				if i%10 == 0 {
					bucket.Set("acl", "public-read")
				}
				if i%100 == 0 {
					fmt.Fprintf(rules, "  - {address: %s, path: acl, reason: accepted}\n", address)
				}
			}
			var saved bytes.Buffer
			rep, err := (&drift.Scanner{Engines: []drift.Engine{&engine}}).Scan(b.Context())
			if err != nil || report.JSON(&saved, rep) != nil {
				b.Fatal("cannot save a report:", err)
			}
			timeCommand(b, map[string]string{"saved.json": saved.String(), "driftscan.yaml": rules.String()}, 2, "report", "saved.json")
		})
	}
}

// BenchmarkHistory asks a history of hourly runs for its open findings, and for its last runs.
func BenchmarkHistory(b *testing.B) {
	var engine drifttest.Engine
	for i := range 100 {
		if bucket := engine.Add(fmt.Sprint("root", i/20), "bucket", fmt.Sprint("bucket.b", i), map[string]any{"acl": "private"}); i%10 == 0 {
			bucket.Set("acl", "public-read")
		}
	}
	rep, scanErr := (&drift.Scanner{Engines: []drift.Engine{&engine}}).Scan(b.Context())
	dir, runs, first := b.TempDir(), 0, time.Now().AddDate(-1, 0, -1)
	now := func() time.Time { return first.Add(time.Duration(runs) * time.Hour) }
	h, err := history.Open(b.Context(), dir, &history.Options{Now: now})
	if err := errors.Join(scanErr, err); err != nil {
		b.Fatal(err)
	}
	defer h.Close()
	for _, days := range []int{30, 365} {
		for ; runs < 24*days; runs++ {
			rep.StartedAt, rep.FinishedAt = now(), now()
			if _, err := h.Record(b.Context(), rep); err != nil {
				b.Fatal(err)
			}
		}
		b.Run(fmt.Sprint("open/days=", days), func(b *testing.B) { timeCommand(b, nil, 0, "history", "--history", dir) })
		b.Run(fmt.Sprint("runs/days=", days), func(b *testing.B) { timeCommand(b, nil, 0, "history", "--history", dir, "--runs") })
	}
}
