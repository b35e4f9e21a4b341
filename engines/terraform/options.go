package terraform

import (
	"log/slog"

	"github.com/driftscan/driftscan/drift"
)

// Options adjusts an Engine. The zero value is the defaults.
type Options struct {
	// Binary is the name or path of terraform or tofu. By default each root gets
	// tofu if it needs it or was locked by it, and otherwise terraform, or tofu
	// if that is the only one on PATH.
	Binary string

	// Workspaces names the workspaces to scan in every root. Each must exist.
	// The default is the one in TF_WORKSPACE, or else "default".
	Workspaces []string

	// VarFiles are passed as -var-file. A relative path is looked for in the
	// root, and then in the current folder.
	VarFiles []string

	// BackendConfigFiles are passed as -backend-config, and found like VarFiles.
	BackendConfigFiles []string

	// BackendConfig holds backend settings, which win over the files. They reach
	// Terraform in a private file, never on a command line.
	BackendConfig map[string]string

	// Env is laid over this process's environment. TF_VAR_* passes through.
	// TF_CLI_ARGS*, TF_LOG*, TF_DATA_DIR and TF_REATTACH_PROVIDERS do not.
	Env map[string]string

	// Parallelism is how many resources of one root are read at once. The
	// default is Terraform's, 10.
	Parallelism int

	// Mode is drift.ModeRefresh by default. drift.ModePlan also compares the code
	// with the cloud, through a normal plan.
	Mode drift.Mode

	// Targets narrows the scan to these resources and modules. The rest are
	// NOT_CHECKED, with the reason not_targeted.
	Targets []string

	// Concurrency is how many roots are scanned at once. The default is two
	// more than the number of processors, and at most 8.
	Concurrency int

	// AllowEmptyState accepts a workspace that manages nothing. By default that
	// is an error, since a wrong backend or key looks just the same.
	AllowEmptyState bool

	// NoProviderHost has Terraform start every provider itself.
	NoProviderHost bool

	// ReadsPerSecond is the most resources that the provider host reads in a
	// second, over all roots. By default it slows down only when throttled.
	ReadsPerSecond float64

	// CacheDir holds providers and their schemas between scans. The default is
	// driftscan in the user's cache folder.
	CacheDir string

	// Logger gets each command and its duration at the debug level. It never
	// gets a command's output.
	Logger *slog.Logger
}
