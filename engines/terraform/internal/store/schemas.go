package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/driftscan/driftscan/engines/terraform/internal/plugin"
)

// Schema returns the schema of a package. ask is called if the store lacks it.
func (s *Store) Schema(ctx context.Context, pkg *Package, ask func() (*plugin.Schema, error)) (*plugin.Schema, error) {
	dir := filepath.Join(s.dir, "schemas", digest(pkg.Hash))
	path := filepath.Join(dir, "schema")
	if schema := s.loadSchema(pkg.Hash, path); schema != nil {
		return schema, nil
	}
	unlock, err := lockFolder(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if schema := s.loadSchema(pkg.Hash, path); schema != nil {
		return schema, nil
	}
	schema, err := ask()
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(schema); err != nil {
		return nil, err
	}
	return schema, replace(path, append(file.Bytes(), checksum(pkg.Hash, file.Bytes())...))
}

// loadSchema returns nil if the file is missing or damaged.
func (s *Store) loadSchema(hash, path string) *plugin.Schema {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.schemas[hash] == nil {
		data, _ := os.ReadFile(path)
		end := max(0, len(data)-crc32.Size)
		var schema plugin.Schema
		if bytes.Equal(data[end:], checksum(hash, data[:end])) && gob.NewDecoder(bytes.NewReader(data)).Decode(&schema) == nil {
			s.schemas[hash] = &schema
		}
	}
	return s.schemas[hash]
}

func checksum(hash string, data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE([]byte(hash)), crc32.IEEETable, data))
}
