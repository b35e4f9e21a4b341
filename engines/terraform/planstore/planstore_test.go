package planstore_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gocloud.dev/blob"
	"pgregory.net/rapid"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform/planstore"
	_ "github.com/driftscan/driftscan/internal/seeded"
	"github.com/driftscan/driftscan/internal/testenv"
)

func keep(t *testing.T, location, id string) (string, error) {
	t.Helper()
	store, err := planstore.Open(t.Context(), location)
	if err != nil {
		return "", err
	}
	defer store.Close()
	return store.Keep(t.Context(), drift.Target{ID: id}, []byte("the plan"))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFolderIsPrivateAndNothingIsReplaced(t *testing.T) {
	t.Parallel()
	top := filepath.Join(t.TempDir(), "new")
	dir := filepath.Join(top, "plans")
	for _, location := range []string{dir, "file://" + dir + "?create_dir=true"} {
		link, err := keep(t, location, "infra/network#prod")
		check(t, err)
		if data, _ := os.ReadFile(link); string(data) != "the plan" {
			t.Errorf("%s holds %q", link, data)
		}
	}
	if plans, _ := filepath.Glob(dir + "/infra-network-prod-*/*.tfplan"); len(plans) != 2 {
		t.Errorf("want two plans, got %v", plans)
	}
	check(t, filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil && info.Mode() != 0o600 && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestAnyIDGivesAPlainNameInTheFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shape := regexp.MustCompile(`^` + regexp.QuoteMeta(dir) + `/\w[\w-]{7,120}/\w+-\w+\.tfplan$`)
	rapid.Check(t, func(r *rapid.T) {
		id := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{".", "../..", "/etc", "-rf", strings.Repeat("a/", 300)})).Draw(r, "id")
		if link, err := keep(t, dir, id); err != nil || !shape.MatchString(link) {
			r.Fatalf("got %q, %v", link, err)
		}
	})
}

func TestBadPlacesAreRefusedWithoutTheirSecrets(t *testing.T) {
	t.Parallel()
	for location, want := range map[string]string{
		"":                               "empty",
		"planstore.go":                   "not a folder",
		"s3://key:canary@bucket":         "credentials",
		"s3://key:canary/x@bucket":       "cannot be read",
		"s3:///plans":                    "no bucket",
		"s3://bucket?key=canary":         "replace the last",
		"s3://bucket/plans?token=canary": `unknown query parameter "token"`,
		"https://host/?sig=canary":       "https:// is not supported",
	} {
		_, err := planstore.Open(t.Context(), location)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "canary") {
			t.Errorf("%s: got %q, want %q", location, text, want)
		}
	}
}

func TestS3(t *testing.T) {
	endpoint := testenv.Moto(t)
	for name, value := range testenv.Env(t) {
		t.Setenv(name, value)
	}
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	const query = "?region=us-east-1&use_path_style=true&ssetype=aws:kms&kmskeyid=canary"
	if _, err := keep(t, "s3://plans/team"+query, "a"); !strings.Contains(fmt.Sprint(err), "NoSuchBucket") || strings.Contains(fmt.Sprint(err), "canary") {
		t.Errorf("without the bucket: %v", err)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, endpoint+"/plans", nil)
	check(t, err)
	answer, err := http.DefaultClient.Do(request)
	check(t, err)
	_, _ = io.Copy(io.Discard, answer.Body)
	check(t, answer.Body.Close())

	link, err := keep(t, "s3://plans/team/"+query+"&prefix=drift/#canary", "infra")
	check(t, err)
	if !regexp.MustCompile(`^s3://plans/team/drift/infra-\w+/[\w-]+\.tfplan$`).MatchString(link) {
		t.Fatalf("the link is %s", link)
	}
	bucket, err := blob.OpenBucket(t.Context(), "s3://plans"+query)
	check(t, err)
	defer bucket.Close()
	if data, err := bucket.ReadAll(t.Context(), strings.TrimPrefix(link, "s3://plans/")); string(data) != "the plan" {
		t.Errorf("the link leads to %q, %v", data, err)
	}
}
