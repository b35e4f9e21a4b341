package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

const (
	configureName = "@configure"
	pollInterval  = 10 * time.Millisecond
)

type fault struct {
	Mode    string `json:"mode"`
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
	Path    string `json:"path"`
	Times   int    `json:"times"`
}

// strike acts out the fault that is set for name, if any.
func (c *cloud) strike(ctx context.Context, name string) diag.Diagnostics {
	f, err := takeFault(c.path("faults", name))
	if errors.Is(err, fs.ErrNotExist) && name != configureName {
		f, err = takeFault(c.path("faults", "*"))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return failure(err)
	}
	switch f.Mode {
	case "":
	case "fail":
		return diag.Diagnostics{diag.NewErrorDiagnostic(f.Summary, f.Detail)}
	case "warn":
		return diag.Diagnostics{diag.NewWarningDiagnostic(f.Summary, f.Detail)}
	case "wait":
		for !exists(f.Path) && exists(c.dir) && ctx.Err() == nil {
			time.Sleep(pollInterval)
		}
		return failure(ctx.Err())
	case "hang":
		// The plugin server already swallows SIGINT. Going when the folder goes
		// keeps a failed test from leaving the process behind.
		if err := replaceFile(c.path("hung", name), []byte(strconv.Itoa(os.Getpid()))); err != nil {
			return failure(err)
		}
		for exists(c.dir) {
			time.Sleep(pollInterval)
		}
		os.Exit(1)
	case "crash":
		panic("fake provider told to crash")
	default:
		return failure(fmt.Errorf("unknown fault mode %q", f.Mode))
	}
	return nil
}

// takeFault uses up one of the fault's times, and returns the zero fault when
// none is left. Making a folder is atomic, which keeps the count across processes.
func takeFault(dir string) (fault, error) {
	data, err := os.ReadFile(filepath.Join(dir, "fault.json"))
	if err != nil {
		return fault{}, err
	}
	var f fault
	if err := json.Unmarshal(data, &f); err != nil || f.Times == 0 {
		return f, err
	}
	for i := range f.Times {
		if err := os.Mkdir(filepath.Join(dir, strconv.Itoa(i)), 0o700); !errors.Is(err, fs.ErrExist) {
			return f, err
		}
	}
	return fault{}, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
