package terraform

import (
	"log/slog"

	"github.com/driftscan/driftscan/drift"
)

// Options adjusts an Engine. The zero value is the defaults.
//
// Binary, Workspaces, VarFiles, BackendConfigFiles and the values of
// BackendConfig and Env are templates: {name} stands for the label of that
// name, such as {workspace}, {variant}, {ref} or one from PathPatterns.
type Options struct {
	// Include keeps only the roots that match one of these globs, and Exclude
	// drops those that do. A glob, in which ** crosses folders, is matched against
	// the path in a root's id and against each folder above it.
	Include, Exclude []string

	// PathPatterns turn folders into labels, as in infra/{project}/{env}. The
	// first that matches a root's path, or a folder above it, applies.
	PathPatterns []string

	// Refs are Git branches, tags or commits to scan in place of the working
	// tree, each from a private export. They are not fetched.
	Refs []string

	// Overrides adjust some of the roots. All that match apply, in order.
	Overrides []Override

	// Binary is the name or path of terraform or tofu. By default each root gets
	// tofu if it needs it or was locked by it, and otherwise terraform, or tofu
	// if that is the only one on PATH.
	Binary string

	// Workspaces names the workspaces to scan in every root. Each must exist.
	// The default is the one in TF_WORKSPACE, or else all that a root has.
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

	// Terragrunt is the name or path of terragrunt, for the roots that are units.
	Terragrunt string

	// TerragruntHooks runs the hooks that come before a unit's plan. By default
	// no hook runs, since a hook can change anything.
	TerragruntHooks bool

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

	// KeepPlans, if set, gets the plan file of each workspace that has drifted, and
	// the result links to it. A failure to keep one is an error of that result.
	KeepPlans PlanStore

	// Logger gets each command and its duration at the debug level. It never
	// gets a command's output.
	Logger *slog.Logger
}

// An Override adjusts the roots that match both its Paths and its Selector.
// Its settings are templates, as in [Options].
type Override struct {
	// Paths are globs like those of Options.Include. With none, every root matches.
	Paths []string

	// Selector is the text of a [drift.Selector], such as env=prod. One that names
	// the workspace cannot go with Labels or Workspaces, and one that names the
	// workspace or the variant cannot go with Variants.
	Selector string

	// Labels are added to the root's. Later overrides can select on them.
	Labels map[string]string

	// Variants makes one target of the root for each name, with the id
	// path#variant and the label variant.
	Variants []string

	// Binary and Workspaces replace what came before.
	Binary     string
	Workspaces []string

	// VarFiles and BackendConfigFiles are added to what came before.
	VarFiles, BackendConfigFiles []string

	// BackendConfig and Env are laid over what came before.
	BackendConfig, Env map[string]string

	// AllowEmptyState accepts a workspace that manages nothing.
	AllowEmptyState bool
}
