// Package planstore keeps the Terraform engine's plan files in a folder or a
// bucket. It is apart from the engine so that only its users link gocloud.dev.
package planstore

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/driftscan/driftscan/drift"
)

// A Store is a terraform.PlanStore. It never replaces or deletes a plan.
type Store struct{ place place }

// A place writes a file into a folder that holds only one target's plans.
type place interface {
	write(ctx context.Context, folder, name string, data []byte) (link string, err error)
	Close() error
}

// Open returns the store in a folder, or at a URL such as s3://BUCKET/PREFIX.
// Other schemes of gocloud.dev/blob work if the program imports their drivers.
// Nothing is created, and no service is called, until a plan is kept.
func Open(ctx context.Context, location string) (*Store, error) {
	var s Store
	var err error
	if strings.Contains(location, "://") {
		s.place, err = openURL(ctx, location)
	} else {
		s.place, err = openFolder(location)
	}
	if err != nil {
		return nil, drift.Errorf(drift.ErrConfiguration, "the place for plans: %w", err).WithHint("Give a folder, or s3://BUCKET/PREFIX.")
	}
	return &s, nil
}

// Keep stores a plan as TARGET/TIME.tfplan. The link is an absolute path, or a
// URL without a query.
func (s *Store) Keep(ctx context.Context, target drift.Target, plan []byte) (link string, err error) {
	name := fmt.Sprintf("%s-%s.tfplan", time.Now().UTC().Format("20060102T150405Z"), strings.ToLower(rand.Text()[:8]))
	return s.place.write(ctx, folderOf(target.ID), name, plan)
}

// Close releases the store.
func (s *Store) Close() error { return s.place.Close() }

var notPlain = regexp.MustCompile(`\W+`)

// folderOf returns a name that needs no quotes in a shell or a URL. The hash keeps
// targets apart, and the name apart from any folder of the user's.
func folderOf(id string) string {
	const longest = 100
	plain := notPlain.ReplaceAllString(id, "-")
	plain = strings.Trim(plain[max(0, len(plain)-longest):], "-")
	sum := sha256.Sum256([]byte(id))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", plain, sum[:4]), "-")
}
