package config

import (
	"path/filepath"
)

// LockFile is the name of the dependency lock file.
const LockFile = ".terraform.lock.hcl"

// A LockedProvider is one entry of a lock file.
type LockedProvider struct {
	// Address is the full source address: host, namespace and type.
	Address string
	Version string
	Hashes  []string
}

// ReadLock reads the lock file in dir. Without one, the error is fs.ErrNotExist.
func ReadLock(dir string) ([]LockedProvider, error) {
	body, err := parseFile(filepath.Join(dir, LockFile))
	if err != nil {
		return nil, err
	}
	var providers []LockedProvider
	for _, b := range blocks(body, "provider", "address") {
		args := arguments(b.Body)
		p := LockedProvider{Address: b.Labels[0], Version: Literal(args["version"])}
		if hashes, ok := Constants(args)["hashes"]; ok {
			p.Hashes = Strings(hashes)
		}
		providers = append(providers, p)
	}
	return providers, nil
}
