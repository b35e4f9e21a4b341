// Package terragrunt has the real Terragrunt make a unit ready, and no more.
//
// Terragrunt runs in a private copy of the repository, with a stand-in for
// Terraform that hands each call to this package. So Terragrunt evaluates the
// configuration, fetches the source and generates files, and yet none of the
// commands that it puts together is run.
package terragrunt

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/proc"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// standIn notes its folder, arguments and environment, names the note on the
// pipe "calls", and waits for the answer on a pipe of its own. Where there is
// /proc, the environment comes from there: dash drops a name such as TF_VAR_a-b.
const standIn = `#!/bin/sh
set -e
call=$(mktemp -d "${0%/*}/call.XXXXXX")
printf '%s\0' "$(pwd -P)" "$@" >"$call/args"
if [ -r /proc/$$/environ ]; then cat /proc/$$/environ; else env -0; fi >"$call/env"
mkfifo "$call/done"
exec 3<>"$call/done"
echo "${call##*/}" >"${0%/*}/calls"
read -r _ <&3
cat "$call/stdout"
`

// Arguments are those that Terragrunt gets, but for the stand-in's path. A
// version that would make a bucket unasked does not know --no-tips, and stops.
var Arguments = []string{
	"run", "--non-interactive", "--no-color", "--no-tips", "--log-level=error", "--log-format=bare", "--no-auto-retry",
	"--no-auto-provider-cache-dir", "--backend-bootstrap=false", "--disable-bucket-update",
}

// steering matches the variables that would change what Terragrunt does or where
// it writes. Others with these prefixes are roles, features, or the user's own.
var steering = regexp.MustCompile(`^(?:TG|TERRAGRUNT)_(?:(?:ALL|CONFIG|DEBUG|DOWNLOAD|SOURCE|SOURCE_UPDATE|TFPATH|TF_PATH)$|` +
	`AUTO_INIT|BACKEND_(?:REQUIRE_)?BOOTSTRAP|DEPENDENCY_FETCH|DOWNLOAD_DIR|EXPERIMENT|FETCH_DEPENDENCY|FILTER|GRAPH|INPUTS_DEBUG|` +
	`JSON_OUT_DIR|LOG_(?:LEVEL|FORMAT|CUSTOM|DISABLE)|NO_AUTO_INIT|OUT_DIR|PROVIDER_CACHE|QUEUE_(?:EXCLUDE|INCLUDE|IGNORE|STRICT)|REPORT_(?:FILE|SCHEMA)|WORKING_DIR)`)

// A Run is one start of Terragrunt.
type Run struct {
	// Path is that of terragrunt.
	Path  string
	Group *proc.Group
	Copy  *Copy
	Env   tfcli.Env
	// Binary is the program that the stand-in claims to be.
	Binary *tfcli.Binary
	// Outputs returns what output -json prints for a dependency.
	Outputs func(context.Context, Setup) ([]byte, error)
	// Scrub removes known secrets from an error.
	Scrub func(string) string
}

// Prepare runs Terragrunt up to the unit's plan, and ends it there, so that no
// later hook runs.
func (r Run) Prepare(ctx context.Context) (Setup, error) {
	folder, err := os.MkdirTemp(r.Group.Dir, "terragrunt")
	if err != nil {
		return Setup{}, err
	}
	program, log := filepath.Join(folder, r.Binary.Name()), filepath.Join(folder, "log")
	if err := errors.Join(os.WriteFile(program, []byte(standIn), 0o700), makePipe(filepath.Join(folder, "calls"))); err != nil {
		return Setup{}, err
	}
	calls, err := os.OpenFile(filepath.Join(folder, "calls"), os.O_RDWR, 0)
	if err != nil {
		return Setup{}, err
	}
	defer calls.Close()
	output, err := os.Create(log) // a pipe would be held open by the stand-in
	if err != nil {
		return Setup{}, err
	}
	defer output.Close()

	env := r.Env.With(tfcli.Env{"TMPDIR": folder, "PWD": r.Copy.unit})
	maps.DeleteFunc(env, func(name, _ string) bool { return steering.MatchString(name) })
	r.Copy.redirect(env)
	cmd := r.Group.Command(ctx, r.Path, slices.Concat(Arguments, []string{"--tf-path", program, "--", "plan"})...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = r.Copy.unit, env.List(), output, output
	if err := cmd.Start(); err != nil {
		return Setup{}, drift.Errorf(drift.ErrConfiguration, "starting terragrunt: %w", err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()                 // without a plan it has failed, whatever its code
		_, _ = calls.WriteString("\n") // ends serve
	}()
	setup, err := r.serve(ctx, folder, bufio.NewScanner(calls))
	_ = cmd.Process.Kill() // fails if it has ended
	<-ended
	if errors.Is(err, errNoPlan) {
		said, _ := os.ReadFile(log)
		err = failure(string(said), cmd.ProcessState.Success(), r.Scrub)
	}
	return setup, cmp.Or(ctx.Err(), err)
}

var errNoPlan = errors.New("terragrunt ended before the plan")

// serve answers the stand-in's calls until it is asked for the plan.
func (r Run) serve(ctx context.Context, folder string, calls *bufio.Scanner) (Setup, error) {
	inits := map[string]call{} // by folder
	for calls.Scan() && calls.Text() != "" {
		note := filepath.Join(folder, calls.Text())
		c, err := readCall(note)
		if err != nil {
			return Setup{}, err
		}
		var stdout []byte
		switch c.args[0] {
		case "version", "-version", "--version":
			stdout = r.Binary.Banner()
		case "init":
			inits[c.dir] = c
		case "output", "plan":
			init, ok := inits[c.dir]
			if !ok {
				init = c
			}
			setup, err := setupOf(init, c, note)
			if err != nil || c.args[0] == "plan" {
				return setup, err
			}
			if stdout, err = r.Outputs(ctx, setup); err != nil {
				return Setup{}, err
			}
		default:
			return Setup{}, drift.Errorf(drift.ErrUnsupported, "Terragrunt or a hook asked for the command %q, which a scan does not run", r.Scrub(c.args[0]))
		}
		err = errors.Join(os.WriteFile(filepath.Join(note, "stdout"), stdout, 0o600), release(filepath.Join(note, "done")))
		if err != nil {
			return Setup{}, err
		}
	}
	return Setup{}, errNoPlan
}

// release lets a stand-in go on. Opened for reading too, the pipe does not wait
// for one that has been killed.
func release(path string) error {
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	_, err = pipe.WriteString("\n")
	return errors.Join(err, pipe.Close())
}
