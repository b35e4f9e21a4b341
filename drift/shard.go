package drift

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// maxShards is the most shards that a scan can be split into.
const maxShards = 10_000

// A Shard is one of several scans that share the targets among them. The zero
// value is a scan that is not split.
type Shard struct {
	// Index counts from 0, and is less than Count.
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads I/N, such as 0/4.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(strings.TrimSpace(index))
	n, countErr := strconv.Atoi(strings.TrimSpace(count))
	if indexErr != nil || countErr != nil {
		return Shard{}, Errorf(ErrConfiguration, "%q is not a shard: write I/N, such as 0/4", text)
	}
	s := Shard{i, n}
	if err := s.validate(); err != nil {
		return Shard{}, err
	}
	return s, nil
}

func (s Shard) validate() *Error {
	switch {
	case s.Count < 1 || s.Count > maxShards:
		return Errorf(ErrConfiguration, "there is no shard %s: the number of shards must be from 1 to %d", s, maxShards)
	case s.Index < 0 || s.Index >= s.Count:
		return Errorf(ErrConfiguration, "there is no shard %s: they are numbered from 0 to %d", s, s.Count-1)
	}
	return nil
}

// IsZero reports whether the scan is not split.
func (s Shard) IsZero() bool { return s == Shard{} }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Holds reports whether the target belongs to this shard. That depends only on
// its engine and id, so it is the same on every machine, whatever else is found.
func (s Shard) Holds(t Target) bool {
	if s.Count < 2 {
		return true
	}
	sum := sha256.Sum256([]byte(t.Engine + "\x00" + t.ID))
	return int(binary.BigEndian.Uint32(sum[:])>>1)%s.Count == s.Index
}
