package terraform

import (
	"io/fs"
	"os"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/internal/config"
)

// refuseWrites stops a root whose init or plan would write somewhere.
func refuseWrites(m *config.Module) error {
	if m.Backend == nil {
		return nil
	}
	if m.Backend.Type == "cloud" || m.Backend.Type == "remote" {
		return drift.Errorf(drift.ErrUnsupported, "the %s backend cannot be scanned: opening it can create a workspace, and a plan queues a real run", m.Backend.Type).
			WithHint("Use the health assessments of HCP Terraform or Terraform Enterprise for this root.")
	}
	if m.Backend.Type == "local" {
		return nil // see runInit
	}
	return refuseMigration(m)
}

// refuseMigration stops a root with a backend block and a state at one of the
// default paths. The first init would move that state into the backend.
func refuseMigration(m *config.Module) error {
	root := os.DirFS(m.Dir)
	states, _ := fs.Glob(root, "terraform.tfstate.d/*/terraform.tfstate")
	for _, name := range append(states, "terraform.tfstate") {
		if info, err := fs.Stat(root, name); err == nil && info.Size() > 0 {
			return drift.Errorf(drift.ErrConfiguration, "%s lies beside the %s backend, and init would try to migrate it", name, m.Backend.Type).
				WithHint("If the backend holds the real state, move this file away.")
		}
	}
	return nil
}

func errNeedsTofu() error {
	return drift.Errorf(drift.ErrConfiguration, "the code has .tofu files or state encryption, which terraform does not read").
		WithHint("Scan this root with tofu as the binary.")
}
