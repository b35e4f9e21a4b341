package tfcli

// Outline returns the arguments of the init and the plan, for people to read.
func Outline(varFiles []string, init InitOptions, plan PlanOptions) [][]string {
	c := CLI{Binary: &Binary{}, VarFiles: varFiles}
	return [][]string{c.initArgs(init), c.planArgs(plan, "PRIVATE-FILE")}
}
