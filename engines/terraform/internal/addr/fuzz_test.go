package addr_test

import (
	"testing"

	"github.com/driftscan/driftscan/engines/terraform/internal/addr"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`module.a["b\"$${c}"].d.e[0]`, " data.a.b ", "module.é", `a.b["\u0001%%{"]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, err := addr.Parse(text)
		if err != nil {
			return
		}
		if again, err := addr.Parse(address); again != address {
			t.Errorf("%q is spelled %q, and that %q, %v", text, address, again, err)
		}
	})
}
