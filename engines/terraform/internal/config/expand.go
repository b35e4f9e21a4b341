package config

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
)

// maxInstances bounds the count that is expanded. A larger one is left open.
const maxInstances = 100_000

// Declarations is what a root's code asks for.
type Declarations struct {
	// Blocks holds the resource blocks by address, without instance keys.
	Blocks map[string]*Declared
	// Instances holds the type of each instance that the code surely asks for.
	Instances map[string]string
}

// Declared is a resource block.
type Declared struct {
	*Block
	// Open is set when not all of the block's instances are known, because a
	// count or for_each depends on more than variables and locals.
	Open bool
	// Sensitive holds the arguments and blocks that are computed from something
	// that the code marks sensitive.
	Sensitive []string
}

// Declare works out the resources that the code asks for in a workspace.
func (t Tree) Declare(inputs Inputs, workspace string) *Declarations {
	d := &Declarations{Blocks: map[string]*Declared{}, Instances: map[string]string{}}
	root := rootScope(t[""], inputs, workspace)
	t.walk("", "", root, func(module string, s *scope) {
		for name, block := range s.module.Resources {
			d.Blocks[addr.Join(module, name)] = &Declared{Block: block, Sensitive: s.sensitiveParts(block)}
		}
	})
	d.expand(t, "", "", root, false)
	return d
}

func (d *Declarations) expand(t Tree, path, module string, s *scope, open bool) {
	for name, block := range s.module.Resources {
		address := addr.Join(module, name)
		instances, known := s.instances(block)
		if len(instances) > 0 && (open || !known) {
			d.Blocks[addr.Block(address)].Open = true
			continue
		}
		for key := range instances {
			d.Instances[address+key] = block.Type
		}
	}
	for name, call := range s.module.Calls {
		childPath := addr.Join(path, name)
		if t[childPath] == nil {
			continue
		}
		instances, known := s.instances(call)
		for key, each := range instances {
			d.expand(t, childPath, addr.Join(module, "module."+name+key), s.child(t[childPath], call, each), open || !known)
		}
	}
}

// instances returns the key of each instance of a block, with its count or each
// object. If they are not known, one instance without a key stands for them.
func (s *scope) instances(block *Block) (instances map[string]map[string]cty.Value, known bool) {
	single := map[string]map[string]cty.Value{"": nil}
	instances = map[string]map[string]cty.Value{}
	if expr := block.Args["count"]; expr != nil {
		var count int64
		if gocty.FromCtyValue(as(s.eval(expr, nil), cty.Number), &count) != nil || count > maxInstances {
			return single, false
		}
		for i := range count {
			index := cty.NumberIntVal(i)
			instances[addr.Key(index)] = map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": index})}
		}
		return instances, true
	}
	if expr := block.Args["for_each"]; expr != nil {
		collection := s.eval(expr, nil)
		if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
			return single, false
		}
		for key, value := range collection.Elements() {
			if !key.IsKnown() || key.IsNull() || key.Type() != cty.String {
				return single, false
			}
			instances[addr.Key(key)] = map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})}
		}
		return instances, true
	}
	// OpenTofu's third way to leave a block out.
	if expr := block.lifecycle("enabled"); expr != nil {
		enabled := text(s.eval(expr, nil))
		if enabled == "false" {
			return nil, true
		}
		return single, enabled == "true"
	}
	return single, true
}
