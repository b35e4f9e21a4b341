package config

import "github.com/driftscan/driftscan/drift"

// Terraform says which roots to scan, and how. The fields without a comment are
// those of terraform.Options.
type Terraform struct {
	// Paths are folders to look for roots in. Those that are relative in the file
	// have been joined to the file's folder, as have CacheDir and the paths of programs.
	Paths []string

	Include, Exclude []string
	PathPatterns     []string
	Refs             []string
	RootSettings
	Overrides       []Override
	Terragrunt      string
	TerragruntHooks bool
	Mode            drift.Mode
	Targets         []string
	Parallelism     int
	ReadsPerSecond  float64
	NoProviderHost  bool
	CacheDir        string
	// KeepPlans is a folder or a URL, for planstore.Open.
	KeepPlans string
}

// RootSettings are those that can be given for all roots, or in an [Override].
type RootSettings struct {
	Binary                       string
	Workspaces                   []string
	VarFiles, BackendConfigFiles []string
	BackendConfig, Env           map[string]string
	AllowEmptyState              bool
}

// An Override is a terraform.Override.
type Override struct {
	Paths    []string
	Selector string
	Labels   map[string]string
	Variants []string
	RootSettings
}

// CloudFormation says which stacks to scan, and how. The fields without a comment
// are those of cloudformation.Options.
type CloudFormation struct {
	// Stacks are names, ARNs or globs. There are none if AllStacks is set.
	Stacks    []string
	AllStacks bool
	// Tags narrow the stacks and StackSets. Given alone, they narrow all stacks.
	Tags map[string]string

	TagLabels         []string
	SkipNested        bool
	StackSets         []string
	DelegatedAdmin    bool
	Regions           []string
	Profiles, Roles   []string
	Organization      Organization
	ExternalID        string
	RequestsPerSecond float64
}

// An Organization is a cloudformation.Organization. The zero value is none.
type Organization struct {
	Role           string
	Units, Exclude []string
}

// IsZero reports whether nothing is set.
func (o Organization) IsZero() bool { return o.Role == "" && len(o.Units)+len(o.Exclude) == 0 }

// HasStacks reports whether stacks are asked for, other than through StackSets.
func (c *CloudFormation) HasStacks() bool {
	return c.AllStacks || len(c.Stacks) > 0 || len(c.Tags) > 0 && len(c.StackSets) == 0
}

// HasAccounts reports whether accounts are named, in place of the credentials' own.
func (c *CloudFormation) HasAccounts() bool {
	return len(c.Profiles)+len(c.Roles) > 0 || !c.Organization.IsZero()
}

// UsesCloudFormation reports whether any stack or StackSet is asked for.
func (c *Config) UsesCloudFormation() bool {
	return c.CloudFormation.HasStacks() || len(c.CloudFormation.StackSets) > 0
}

// TerraformPaths returns the folders to look for roots in: those that are named,
// or the current one if nothing at all is.
func (c *Config) TerraformPaths() []string {
	if len(c.Terraform.Paths) == 0 && !c.UsesCloudFormation() {
		return []string{"."}
	}
	return c.Terraform.Paths
}
