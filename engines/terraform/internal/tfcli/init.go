package tfcli

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/engines/terraform/internal/tfout"
)

// InitOptions adjusts Init.
type InitOptions struct {
	BackendConfigFiles []string
	// WriteLockFile lets init create or change the lock file. It is only for a
	// folder that is not the user's.
	WriteLockFile bool
}

// ErrLockFile means that the root works only after a change to its lock file.
var ErrLockFile = errors.New("the lock file needs changes")

// ErrOverrides means that the CLI configuration replaces some providers, which
// the attached ones would in turn replace.
var ErrOverrides = errors.New("dev_overrides are in effect")

const overridesWarning = "development overrides"

// HasOverrides reports whether a plan gave the warning for which Init returns ErrOverrides.
func HasOverrides(run *tfout.Run) bool {
	return slices.ContainsFunc(run.Stream.Diagnostics, func(d tfout.Diagnostic) bool { return strings.Contains(d.Summary, overridesWarning) })
}

var lockFileComplaint = regexp.MustCompile(`Provider dependency changes detected|Provider lock file not updated|lock file is read-only`)

func (c *CLI) initArgs(opts InitOptions) []string {
	args := []string{"init", "-input=false", "-no-color", "-lock=false"}
	if !opts.WriteLockFile {
		args = append(args, "-lockfile=readonly")
	}
	for _, path := range opts.BackendConfigFiles {
		args = append(args, "-backend-config="+path)
	}
	return c.withVarFiles(c.needsVariables(), args...)
}

// Init initialises the default workspace.
func (c *CLI) Init(ctx context.Context, opts InitOptions) error {
	out, err := c.run(ctx, c.command(ctx, c.initArgs(opts)...))
	said := slices.Concat(out.stdout, out.stderr)
	switch {
	case err != nil:
		return err
	case !opts.WriteLockFile && lockFileComplaint.Match(said):
		return ErrLockFile
	case len(c.Reattach) > 0 && bytes.Contains(said, []byte(overridesWarning)):
		return ErrOverrides
	case out.code != 0:
		return tfout.Failure("init", tfout.ParseText(out.stderr), c.Scrub)
	}
	return nil
}

// Install installs the providers of the root in dir, which is not the user's,
// into dataDir. The program still starts in c.Dir, for a version manager's shim.
func (c CLI) Install(ctx context.Context, dir, dataDir string) error {
	c.dataDir = dataDir
	_, err := c.output(ctx, "init", "-chdir="+dir, "init", "-input=false", "-no-color", "-backend=false")
	return err
}
