package testenv

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// A Cloud is the test provider's folder; see internal/testprovider. Its methods
// take the name attribute of an object, not an address.
type Cloud struct {
	Dir string

	t testing.TB
}

// NewCloud returns an empty cloud.
func NewCloud(t testing.TB) *Cloud { return &Cloud{Dir: t.TempDir(), t: t} }

// Attrs holds an object's attributes as JSON values.
type Attrs = map[string]any

// Get returns an object's attributes, with numbers as json.Number.
func (c *Cloud) Get(name string) Attrs {
	c.t.Helper()
	data, err := os.ReadFile(c.objectFile(name))
	must(c.t, err)
	var attrs Attrs
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	must(c.t, decoder.Decode(&attrs))
	return attrs
}

// Set replaces some attributes of an existing object; nil is null.
func (c *Cloud) Set(name string, changes Attrs) {
	c.t.Helper()
	attrs := c.Get(name)
	maps.Copy(attrs, changes)
	c.Create(name, attrs)
}

// Create makes an object that no root manages, for an import or a data source.
func (c *Cloud) Create(name string, attrs Attrs) {
	c.t.Helper()
	object := Attrs{"id": name, "name": name}
	maps.Copy(object, attrs)
	data, err := json.Marshal(object)
	must(c.t, err)
	replaceFile(c.t, c.objectFile(name), data)
}

// Delete removes an object.
func (c *Cloud) Delete(name string) {
	c.t.Helper()
	must(c.t, os.Remove(c.objectFile(name)))
}

// A Call is one call that a provider process has begun.
type Call struct {
	// Op is configure, create, read, update, delete, read_data or open.
	Op      string
	Name    string
	PID     int
	Version string
	Cwd     string
	Time    time.Time
}

// Calls returns the calls since the last ClearCalls, oldest first. With ops it
// returns only those.
func (c *Cloud) Calls(ops ...string) []Call {
	c.t.Helper()
	data, err := os.ReadFile(c.logFile())
	if !errors.Is(err, os.ErrNotExist) {
		must(c.t, err)
	}
	var calls []Call
	// A running provider may be part of the way through the last line.
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var call Call
		must(c.t, json.Unmarshal(line, &call))
		if len(ops) == 0 || slices.Contains(ops, call.Op) {
			calls = append(calls, call)
		}
	}
	return calls
}

// Reads returns, sorted, the name of the managed object in each read.
func (c *Cloud) Reads() []string {
	c.t.Helper()
	var names []string
	for _, call := range c.Calls("read") {
		names = append(names, call.Name)
	}
	slices.Sort(names)
	return names
}

// Writes returns the calls that created, updated or deleted an object.
func (c *Cloud) Writes() []Call {
	c.t.Helper()
	return c.Calls("create", "update", "delete")
}

// ClearCalls forgets the calls so far, such as those of an apply.
func (c *Cloud) ClearCalls() {
	c.t.Helper()
	must(c.t, os.RemoveAll(c.logFile()))
}

func (c *Cloud) logFile() string { return filepath.Join(c.Dir, "calls.jsonl") }

func (c *Cloud) objectFile(name string) string { return c.path("objects", name) + ".json" }

func (c *Cloud) path(kind, name string) string {
	return filepath.Join(c.Dir, kind, url.PathEscape(name))
}
