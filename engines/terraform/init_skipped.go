package terraform

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// With attached providers, no backend and nothing to download, all that init
// leaves is a list of the modules. This file writes that list itself. The plan
// repeats init's checks, and if it objects, the scan starts over with init.

// skipInit reports whether the root is ready without init.
func (s *session) skipInit(opts tfcli.InitOptions) bool {
	if s.needsInit || s.root.IsUnit || s.module.Backend != nil || len(opts.BackendConfigFiles) > 0 || hasTests(s.dir) {
		return false
	}
	manifest, tree := config.LocalModules(s.module)
	if manifest == nil || tree.CheckLock(s.lock, s.cli.Binary.Registry()) != nil || manifest.Write(s.cli.DataDir()) != nil {
		return false
	}
	s.tree, s.initSkipped = tree, true
	return true
}

// hasTests reports whether a root has test files. init also installs the modules
// and providers that those name, and validate fails without them.
func hasTests(dir string) bool {
	return slices.ContainsFunc([]string{"*.t*test.*", "tests/*.t*test.*"}, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(found) > 0
	})
}

// startsOver reports whether a result is in doubt for want of init, which may
// mend a failure, or name its cause. The next use of the session then runs init.
func (s *session) startsOver(ctx context.Context, result drift.Result) bool {
	if !s.initSkipped || ctx.Err() != nil {
		return false
	}
	if failedEarly := result.Error != nil && (s.host == nil || s.host.Reads() == 0); !failedEarly && !s.needsInit {
		return false
	}
	s.needsInit = true
	return errors.Join(os.RemoveAll(filepath.Join(s.cli.DataDir(), "modules")), s.forgetInit()) == nil
}
