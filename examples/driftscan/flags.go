package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftscan/driftscan/config"
	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/report"
)

// Flags refuse an empty value, so that an unset shell variable cannot change what is scanned.
var errEmpty = errors.New("a value is empty")

// A text is a flag with one value.
type text struct{ value *string }

func (t text) Set(arg string) error {
	if *t.value = arg; arg == "" {
		return errEmpty
	}
	return nil
}

func (t text) String() string { return *t.value }

func (text) Type() string { return "string" }

// A list is a flag that may be repeated.
type list struct {
	items  *[]string
	commas bool // one argument may hold several items
}

func (l list) Set(arg string) error {
	items := []string{arg}
	if l.commas {
		items = strings.Split(arg, ",")
		for i := range items {
			items[i] = strings.TrimSpace(items[i])
		}
	}
	if slices.Contains(items, "") {
		return errEmpty
	}
	*l.items = append(*l.items, items...)
	return nil
}

func (l list) String() string { return strings.Join(*l.items, ",") }

func (list) Type() string { return "list" }

// A flagGroup holds the flags that only one engine reads.
type flagGroup struct{ *pflag.FlagSet }

func newFlagGroup() flagGroup {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	return flagGroup{flags}
}

// refuse returns an error if one of the flags was given.
func (g flagGroup) refuse(needs string) (err error) {
	g.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && err == nil {
			err = fmt.Errorf("--%s needs %s", flag.Name, needs)
		}
	})
	return err
}

// A configFlag is the name of the configuration file, if one was given.
type configFlag struct{ name string }

func (c *configFlag) add(cmd *cobra.Command) {
	cmd.Flags().Var(text{&c.name}, "config", "read settings and rules from this `file` (default: "+config.DefaultFile+", if there is one)")
	cobra.CheckErr(cmd.MarkFlagFilename("config", "yaml", "yml"))
}

func (c *configFlag) load() (*config.Config, error) {
	if c.name == "" {
		return config.LoadDefault(".")
	}
	return config.Load(c.name)
}

func addFailOnFlag(cmd *cobra.Command, least *drift.Severity) {
	cmd.Flags().Func("fail-on", "the least `severity` that exits with 2: low (default), medium, high or none", func(arg string) (err error) {
		*least, err = drift.ParseFailOn(arg)
		return err
	})
	completeWith(cmd, "fail-on", "low", "medium", "high", "none")
}

func completeWith(cmd *cobra.Command, flag string, choices ...cobra.Completion) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func addFormatFlag(cmd *cobra.Command, name *string) {
	var names []string
	var choices []cobra.Completion
	for _, format := range report.Formats() {
		names = append(names, format.Name)
		choices = append(choices, cobra.CompletionWithDesc(format.Name, format.Description))
	}
	cmd.Flags().StringVar(name, "format", names[0], "the report's `format`: "+strings.Join(names, ", "))
	completeWith(cmd, "format", choices...)
}
