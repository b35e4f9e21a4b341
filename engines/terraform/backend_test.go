package terraform_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// A stateBucket is an S3 bucket in moto, behind a proxy that notes every write.
type stateBucket struct {
	url    string
	mu     sync.Mutex
	writes []string
}

func newStateBucket(t *testing.T, moto, name string) *stateBucket {
	t.Helper()
	target, err := url.Parse(moto)
	check(t, err)
	b, proxy := &stateBucket{}, httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			b.mu.Lock()
			b.writes = append(b.writes, r.Method+" "+r.URL.Path)
			b.mu.Unlock()
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, moto+"/"+name, nil)
	check(t, err)
	response, err := server.Client().Do(request)
	check(t, err)
	check(t, response.Body.Close())
	same(t, "making the bucket", response.StatusCode, http.StatusOK)
	return b
}

func (b *stateBucket) takeWrites() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	writes := b.writes
	b.writes = nil
	return writes
}

func TestS3StateIsOnlyRead(t *testing.T) {
	t.Parallel()
	moto := testenv.Moto(t)
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		name := "state-" + strings.ReplaceAll(binary.Name, ".", "-")
		bucket := newStateBucket(t, moto, name)
		settings := []string{
			fmt.Sprintf("bucket = %q", name), `key = "app"`, `region = "us-east-1"`,
			"skip_credentials_validation = true", "skip_metadata_api_check = true",
		}
		if binary == sandbox.OldestTerraform {
			settings = append(settings, fmt.Sprintf("endpoint = %[1]q\niam_endpoint = %[1]q\nsts_endpoint = %[1]q", bucket.url), "force_path_style = true")
		} else {
			settings = append(settings, "use_path_style = true", "use_lockfile = true", "skip_requesting_account_id = true")
		}
		root := testenv.NewRoot(t, binary, testenv.Files{"main.tf": testenv.RequireFake + backendBlock("s3", settings...) + thing("a")})
		sandbox.SendAWSTo(root.Env, bucket.url)
		root.Init()
		root.Apply()
		mentions(t, bucket.takeWrites(), "PUT /"+name+"/app")
		root.Cloud.Set("a", testenv.Attrs{"size": 1})

		root.Env["TF_WORKSPACE"] = "prdo"
		expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrNotFound, `workspace "prdo" does not exist`)
		delete(root.Env, "TF_WORKSPACE")
		secret := map[string]string{"access_key": "testing", "secret_key": "canary-backend-key"}
		expect(t, scanOne(t, root, terraform.Options{BackendConfig: secret}), noError, outcomes{"fake_thing.a": modified})
		expectRefusal(t, scanOne(t, root, terraform.Options{BackendConfig: map[string]string{"key": "typo"}}), drift.ErrNoState, "no state")

		root.Write(testenv.Files{"terraform.tfstate": root.Run("state", "pull")})
		expectRefusal(t, scanOne(t, root, terraform.Options{}), drift.ErrConfiguration, "terraform.tfstate lies beside the s3 backend")
		same(t, "writes to the bucket", bucket.takeWrites(), nil)
	})
}

func TestUnsafeRootsAreRefusedBeforeAnyCommand(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		files testenv.Files
		kind  drift.ErrorKind
		words string
	}{
		"cloud":      {testenv.Files{"main.tf": "terraform {\n  cloud {}\n}"}, drift.ErrUnsupported, "the cloud backend"},
		"remote":     {testenv.Files{"main.tf.json": `{"terraform": {"backend": {"remote": {}}}}`}, drift.ErrUnsupported, "the remote backend"},
		"overridden": {testenv.Files{"main.tf": backendBlock("local"), "a_override.tf": backendBlock("remote")}, drift.ErrUnsupported, "the remote backend"},
		"stack":      {testenv.Files{"terragrunt.stack.hcl": ""}, drift.ErrUnsupported, "has no terragrunt.hcl"},
		"stray workspace": {
			testenv.Files{"main.tf": backendBlock("gcs"), "terraform.tfstate.d/a/terraform.tfstate": "{}"},
			drift.ErrConfiguration, "lies beside the gcs backend",
		},
		"broken code":      {testenv.Files{"main.tf": backendBlock("s3") + `x = "canary-unclosed`}, drift.ErrConfiguration, "main.tf:6"},
		"broken variables": {testenv.Files{"main.tf": "", "terraform.tfvars": `x = "canary-unclosed`}, drift.ErrConfiguration, "terraform.tfvars:1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := testenv.NewRoot(t, sandbox.Terraform, test.files)
			// A command would leave this file in the checkout, and run nothing.
			binary := wrapped(t, root, ": >ran; exit 1")
			expectRefusal(t, scanOne(t, root, terraform.Options{Binary: binary}), test.kind, test.words)
		})
	}
}

// Such a backend writes an empty state for a workspace that is missing, which
// only credentials can stop. A workspace that was not listed is never opened.
func TestBackendThatCreatesStateNeverSeesAMistypedWorkspace(t *testing.T) {
	t.Parallel()
	root := testenv.NewRoot(t, sandbox.Terraform, testenv.Files{"main.tf": backendBlock("local", `workspace_dir = "states"`)})
	trace := filepath.Join(t.TempDir(), "trace")
	root.Env["TF_WORKSPACE"] = "prdo"
	binary := wrapped(t, root, `echo "$* $TF_WORKSPACE" >>'`+trace+`'`)
	expectRefusal(t, scanOne(t, root, terraform.Options{Binary: binary}), drift.ErrNotFound, "prdo")
	commands := contentsOf(t, trace)
	mentions(t, commands, "workspace list")
	same(t, "a command got the name", strings.Contains(commands, "prdo"), false)
}
