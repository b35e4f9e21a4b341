package setup_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/setup"
)

func TestAHugeReportIsRefusedUnread(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "dump.json")
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, 1<<30+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := setup.ReadFiles([]string{name}).Merge(drift.Rules{}); err == nil || !strings.Contains(err.Error(), "dump.json: the file is larger than 1 GiB") {
		t.Errorf("got %v, want an error about the size", err)
	}
}
