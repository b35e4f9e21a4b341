package terraform

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
	"github.com/driftscan/driftscan/engines/terraform/internal/tfcli"
)

// binaries remembers what each program is, so that it is asked once.
type binaries struct {
	mu     sync.Mutex
	byPath map[string]*tfcli.Binary
}

func (b *binaries) identify(ctx context.Context, path, dir string, env tfcli.Env) (*tfcli.Binary, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if binary := b.byPath[path]; binary != nil {
		return binary, nil
	}
	binary, err := tfcli.Identify(ctx, path, dir, env)
	if err != nil {
		return nil, err
	}
	if b.byPath == nil {
		b.byPath = map[string]*tfcli.Binary{}
	}
	b.byPath[path] = binary
	return binary, nil
}

// binaryNames returns the programs that the root may belong to, the likeliest first.
func (s *session) binaryNames() []string {
	lockedByTofu := slices.ContainsFunc(s.lock, func(p config.LockedProvider) bool {
		return strings.HasPrefix(p.Address, "registry.opentofu.org/")
	})
	switch {
	case s.settings.binary != "":
		return []string{s.settings.binary}
	case s.root.IsUnit && s.env["TG_TF_PATH"] != "":
		return []string{s.env["TG_TF_PATH"]}
	case s.module.NeedsTofu:
		return []string{"tofu"}
	case lockedByTofu, s.root.IsUnit && !s.hasLock: // Terragrunt prefers tofu
		return []string{"tofu", "terraform"}
	}
	return []string{"terraform", "tofu"}
}

// binary picks the program that the root belongs to.
func (s *session) binary(ctx context.Context) (*tfcli.Binary, error) {
	if s.unit.binary != nil {
		return s.unit.binary, nil
	}
	names := s.binaryNames()
	for _, name := range names {
		if path, err := s.env.LookPath(name); err == nil {
			return s.engine.binaries.identify(ctx, path, s.root.Dir, s.env)
		}
	}
	return nil, drift.Errorf(drift.ErrConfiguration, "the program %s was not found", strings.Join(names, " or ")).
		WithHint("Install it, put it on PATH, or give its path as the binary.")
}
