package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// cloud is the folder described in the package comment.
type cloud struct{ dir string }

type call struct {
	Op      string    `json:"op"`
	Name    string    `json:"name"`
	PID     int       `json:"pid"`
	Version string    `json:"version"`
	Cwd     string    `json:"cwd"`
	Time    time.Time `json:"time"`
}

// attributes is a configuration, a plan or a state.
type attributes interface {
	GetAttribute(ctx context.Context, p path.Path, target any) diag.Diagnostics
}

// beginFor is begin for the object that from names.
func (c *cloud) beginFor(ctx context.Context, op string, from attributes) (name string, diags diag.Diagnostics) {
	if diags := from.GetAttribute(ctx, path.Root("name"), &name); diags.HasError() {
		return "", diags
	}
	return name, c.begin(ctx, op, name)
}

// begin logs a call and, unless it is a write, acts out its fault.
func (c *cloud) begin(ctx context.Context, op, name string) diag.Diagnostics {
	if c.dir == "" {
		return failure(errors.New("set the provider's dir or FAKE_CLOUD_DIR"))
	}
	if err := c.log(op, name); err != nil {
		return failure(err)
	}
	if op == "create" || op == "update" || op == "delete" {
		return nil
	}
	return c.strike(ctx, name)
}

func (c *cloud) log(op, name string) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(c.dir, "calls.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// Encode makes one write, so lines from several processes do not mix.
	err = json.NewEncoder(f).Encode(call{op, name, os.Getpid(), version, cwd, time.Now().UTC()})
	return errors.Join(err, f.Close())
}

func (c *cloud) path(kind, name string) string {
	return filepath.Join(c.dir, kind, url.PathEscape(name))
}

func (c *cloud) objectFile(name string) string { return c.path("objects", name) + ".json" }

func (c *cloud) load(name string, typ tftypes.Type) (tftypes.Value, error) {
	data, err := os.ReadFile(c.objectFile(name))
	if err != nil {
		return tftypes.Value{}, err
	}
	return decode(data, typ)
}

func (c *cloud) save(name string, value tftypes.Value) error {
	data, err := json.Marshal(jsonValue{value})
	if err != nil {
		return err
	}
	return replaceFile(c.objectFile(name), data)
}

// replaceFile never lets a reader see half a file.
func replaceFile(file string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(file), ".partial")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), file)
}

func failure(err error) diag.Diagnostics {
	if err == nil {
		return nil
	}
	return diag.Diagnostics{diag.NewErrorDiagnostic("Fake cloud error", err.Error())}
}
