package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The tests in the folder above run the built program.

func TestPanicExitsWithOne(t *testing.T) {
	var stderr strings.Builder
	root := newRootCommand()
	root.AddCommand(&cobra.Command{Use: "crash", Run: func(*cobra.Command, []string) { panic("hunter2") }})
	root.SetArgs([]string{"crash"})
	root.SetErr(&stderr)
	code := execute(t.Context(), root)
	if text := stderr.String(); code != 1 || !strings.Contains(text, "main_test.go") || strings.Contains(text, "hunter2") {
		t.Errorf("got %d, want 1 and a trace without the panic's value:\n%s", code, text)
	}
}

func TestManualNamesEveryFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range newRootCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(string(manual), "`--"+flag.Name) {
				t.Errorf("docs/cli.md lacks %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
}
