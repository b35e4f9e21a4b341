//go:build !unix

package terragrunt

import "github.com/driftscan/driftscan/drift"

func makePipe(string) error {
	return drift.Errorf(drift.ErrUnsupported, "Terragrunt units can be scanned only on Unix")
}
