// Driftscan finds where live infrastructure no longer matches its Terraform
// state or CloudFormation template. docs/cli.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/drift"
)

func main() {
	// Later signals are swallowed too: dying before the engines have cleaned up
	// would leave providers running and plan files, with their secrets, on disk.
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// For the same reason, a closed pipe is only a write error.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	code := execute(ctx, newRootCommand())
	stop()
	os.Exit(code)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "driftscan",
		Short:         "Find drift in Terraform and CloudFormation estates",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// A job that forgot the command must not pass for a clean scan.
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprint(cmd.ErrOrStderr(), cmd.UsageString())
			return exitCode(drift.ExitFailed)
		},
	}
	root.AddCommand(newScanCommand(), newWatchCommand(), newDiscoverCommand(), newAuditCommand(), newCanaryCommand(), newReportCommand(), newHistoryCommand())
	return root
}

// An exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func execute(ctx context.Context, root *cobra.Command) (code int) {
	defer func() {
		// Go would exit with 2, which means drift. The value may hold a secret.
		if p := recover(); p != nil {
			fmt.Fprintf(root.ErrOrStderr(), "driftscan: panic with a value of type %T\n%s", p, debug.Stack())
			code = drift.ExitFailed
		}
	}()
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	printError(root.ErrOrStderr(), err)
	if _, ok := errors.AsType[*drift.Error](err); !ok {
		fmt.Fprintf(root.ErrOrStderr(), "See '%s --help'.\n", cmd.CommandPath())
	}
	return drift.ExitFailed
}

// printError gives each of several joined errors its own line and hint.
func printError(w io.Writer, err error) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range several.Unwrap() {
			printError(w, part)
		}
		return
	}
	fmt.Fprintln(w, "driftscan:", err)
	if hint := drift.AsError(err).Hint; hint != "" {
		fmt.Fprintln(w, hint)
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
