package terraform

import "slices"

// Narrowed reports whether the options may leave out some of the roots below the
// paths, or some of their workspaces.
func (e *Engine) Narrowed() bool {
	namesWorkspaces := func(o Override) bool { return len(o.Workspaces) > 0 || o.Env["TF_WORKSPACE"] != "" }
	return len(e.opts.Include)+len(e.opts.Exclude)+len(e.opts.Workspaces) > 0 ||
		e.ambient.With(e.opts.Env)["TF_WORKSPACE"] != "" || slices.ContainsFunc(e.opts.Overrides, namesWorkspaces)
}
