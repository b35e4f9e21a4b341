package terraform

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// With attached providers, no backend and nothing to download, all that init
// leaves is a list of the modules. This file writes that list itself. The plan
// repeats init's checks, and if it objects, the scan starts over with init.

// skipInit reports whether the root is ready without init.
func (s *session) skipInit(opts tfcli.InitOptions) bool {
	if s.needsInit || s.root.IsUnit || s.module.Backend != nil || len(opts.BackendConfigFiles) > 0 {
		return false
	}
	manifest, tree := config.LocalModules(s.module)
	if manifest == nil || tree.CheckLock(s.lock, s.cli.Binary.Registry()) != nil || manifest.Write(s.cli.DataDir()) != nil {
		return false
	}
	s.tree, s.initSkipped = tree, true
	return true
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
