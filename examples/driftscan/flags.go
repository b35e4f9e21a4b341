package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftscan/driftscan/report"
)

// A list is a flag that may be repeated. It refuses an empty item, so that an
// unset shell variable cannot change what is scanned.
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
		return errors.New("a value is empty")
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

func addFormatFlag(cmd *cobra.Command, name *string) {
	var names []string
	var choices []cobra.Completion
	for _, format := range report.Formats() {
		names = append(names, format.Name)
		choices = append(choices, cobra.CompletionWithDesc(format.Name, format.Description))
	}
	cmd.Flags().StringVar(name, "format", names[0], "the report's `format`: "+strings.Join(names, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
