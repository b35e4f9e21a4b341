package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/notify"
	"github.com/driftscan/driftscan/setup"
)

// An output says what becomes of a report. Any command that ends with one can
// take its flags.
type output struct {
	formatName         string
	failOn             drift.Severity
	showValues, strict bool

	files   outputFlag
	outputs *report.Outputs

	investigation investigation
	investigator  *setup.Investigator

	alerts   alerts
	followUp *notify.FollowUp
}

func (o *output) addFlags(cmd *cobra.Command) {
	addFormatFlag(cmd, &o.formatName)
	o.files.add(cmd)
	addFailOnFlag(cmd, &o.failOn)
	cmd.Flags().BoolVar(&o.showValues, "show-values", false, "also show values that are withheld only as a precaution")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "fail when a resource cannot be checked, such as one of an unsupported type")
}

// prepare comes before the scan, so that a mistake costs no time.
func (o *output) prepare(cmd *cobra.Command, cfg *config.Config, inputs ...string) (err error) {
	o.failOn = cmp.Or(o.failOn, cfg.FailOn)
	o.outputs, err = o.files.check(cmd, o.formatName, inputs)
	return err
}

// deliver writes the report and returns the exitCode. Each of errs is a failure
// beside those in the report.
func (o *output) deliver(cmd *cobra.Command, rep *drift.Report, errs ...error) error {
	if o.investigator != nil {
		errs = append(errs, o.investigator.Run(cmd.Context(), rep))
	}
	code := rep.ExitCode(&drift.ExitOptions{Strict: o.strict, FailOn: o.failOn})
	if code&drift.ExitFailed != 0 && !rep.Failed() {
		errs = append(errs, errors.New("some resources could not be checked, which --strict counts as a failure"))
	}
	errs = append(errs, o.outputs.Write(rep))
	if o.followUp != nil {
		o.followUp.Recorded = logChanges(cmd)
		failed, err := o.followUp.Run(cmd.Context(), rep)
		code, errs = code|failed, append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		printError(cmd.ErrOrStderr(), err)
		code |= drift.ExitFailed
	}
	return exitCode(code)
}
