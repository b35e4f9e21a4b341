package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// A Module is the configuration in one folder.
type Module struct {
	Dir string
	// NeedsTofu is set when Terraform would ignore or refuse a part of it.
	NeedsTofu bool
	// Backend is nil when the module names none.
	Backend *Backend
	// Calls holds the module blocks, by name.
	Calls map[string]*Block
	// Resources holds the managed resources, by type.name.
	Resources map[string]*Block

	variables    map[string]*Block
	locals       map[string]hcl.Expression
	requirements map[string]hcl.Expression // the entries of required_providers
	providers    []*Block
	unmanaged    []*Block // data sources, ephemeral resources and actions
}

// A Backend is a backend block, or a cloud block with the Type "cloud".
type Backend struct {
	Type string
	Args map[string]hcl.Expression
}

// A Block is a resource, a module call or the like, with its overrides merged in.
type Block struct {
	// Type is the block's first label.
	Type   string
	Args   map[string]hcl.Expression
	Bodies []hcl.Body
	Range  hcl.Range
}

// Load reads the module in dir. It returns what it could read also with an error.
func Load(dir string) (*Module, error) {
	entries, err := os.ReadDir(dir)
	m, parseErr := LoadFiles(dir, Files(entries), func([]byte) bool { return true })
	return m, cmp.Or(err, parseErr)
}

// LoadFiles is like Load for the named files whose text is wanted.
func LoadFiles(dir string, names []string, wanted func(source []byte) bool) (*Module, error) {
	m := &Module{
		Dir: dir, Calls: map[string]*Block{}, Resources: map[string]*Block{}, variables: map[string]*Block{},
		locals: map[string]hcl.Expression{}, requirements: map[string]hcl.Expression{},
	}
	var firstErr error
	for _, name := range names {
		m.NeedsTofu = m.NeedsTofu || isTofu(name)
		path := filepath.Join(dir, name)
		source, err := readFile(path)
		if err == nil && wanted(source) {
			var body hcl.Body
			body, err = parse(source, path)
			m.add(body)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return m, firstErr
}

func (m *Module) add(file hcl.Body) {
	for _, b := range blocks(file, "terraform") {
		m.addSettings(b.Body)
	}
	for _, b := range blocks(file, "locals") {
		maps.Copy(m.locals, arguments(b.Body))
	}
	for _, b := range blocks(file, "variable", "name") {
		merge(m.variables, b)
	}
	for _, b := range blocks(file, "module", "name") {
		merge(m.Calls, b)
	}
	for _, b := range blocks(file, "resource", "type", "name") {
		merge(m.Resources, b)
	}
	for _, b := range blocks(file, "provider", "name") {
		m.providers = append(m.providers, newBlock(b))
	}
	bodies := []hcl.Body{file}
	for _, b := range blocks(file, "check", "name") {
		bodies = append(bodies, b.Body)
	}
	for _, body := range bodies {
		for _, kind := range []string{"data", "ephemeral", "action"} {
			for _, b := range blocks(body, kind, "type", "name") {
				m.unmanaged = append(m.unmanaged, newBlock(b))
			}
		}
	}
}

func (m *Module) addSettings(body hcl.Body) {
	for _, b := range blocks(body, "backend", "type") {
		m.Backend = &Backend{Type: b.Labels[0], Args: arguments(b.Body)}
	}
	if len(blocks(body, "cloud")) > 0 {
		m.Backend = &Backend{Type: "cloud"}
	}
	for _, b := range blocks(body, "required_providers") {
		maps.Copy(m.requirements, arguments(b.Body))
	}
	m.NeedsTofu = m.NeedsTofu || len(blocks(body, "encryption")) > 0
}

func newBlock(b *hcl.Block) *Block {
	return &Block{Type: b.Labels[0], Args: arguments(b.Body), Bodies: []hcl.Body{b.Body}, Range: b.DefRange}
}

func merge(into map[string]*Block, b *hcl.Block) {
	name := strings.Join(b.Labels, ".")
	base, ok := into[name]
	if !ok {
		into[name] = newBlock(b)
		return
	}
	maps.Copy(base.Args, arguments(b.Body))
	base.Bodies = append(base.Bodies, b.Body)
}

// LocalSource returns the folder that a module call names, if it is a relative path.
func (b *Block) LocalSource() (dir string, ok bool) {
	source := Literal(b.Args["source"])
	return source, strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// Literal returns the text of an expression that is a constant string, number
// or boolean, and otherwise "".
func Literal(expr hcl.Expression) string {
	if expr == nil {
		return ""
	}
	value, _ := expr.Value(nil)
	return text(value)
}

// HasConstVariables reports whether Terraform needs the module's variables
// already for init.
func (m *Module) HasConstVariables() bool {
	for _, v := range m.variables {
		if Literal(v.Args["const"]) == "true" {
			return true
		}
	}
	return false
}

// InitMayUseVariables reports whether other values of the variables could give
// another backend, key or module.
func (m *Module) InitMayUseVariables() bool {
	if m.Backend != nil {
		for _, expr := range m.Backend.Args {
			if len(expr.Variables()) > 0 {
				return true
			}
		}
	}
	for _, call := range m.Calls {
		if Literal(call.Args["source"]) == "" || call.Args["version"] != nil && Literal(call.Args["version"]) == "" {
			return true
		}
	}
	return m.NeedsTofu || m.HasConstVariables()
}

func text(value cty.Value) string {
	if value = as(value, cty.String); !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}
