package main

import (
	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
)

// An outputFlag holds the arguments of --output.
type outputFlag struct{ specs []string }

func (f *outputFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var(list{&f.specs, false}, "output", "also write the report as `FORMAT=FILE`, such as html=report.html (repeatable)")
	var choices []cobra.Completion
	for _, format := range report.Formats() {
		choices = append(choices, cobra.CompletionWithDesc(format.Name+"=", format.Description))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoSpace)))
}

// check adds the format for stdout, which gives way to a FILE of "-" unless it was asked for.
func (f *outputFlag) check(cmd *cobra.Command, format string, inputs []string) (*report.Outputs, error) {
	if _, err := report.FormatNamed(format); err != nil {
		return nil, err
	}
	specs := f.specs
	if cmd.Flags().Changed("format") {
		specs = append([]string{format + "=-"}, specs...)
	}
	return report.NewOutputs(specs, &report.OutputOptions{Stdout: cmd.OutOrStdout(), Default: format, Inputs: inputs})
}
