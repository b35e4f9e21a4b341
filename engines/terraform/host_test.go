package terraform_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/drift"
	"github.com/driftscan/driftscan/engines/terraform"
	"github.com/driftscan/driftscan/internal/sandbox"
	"github.com/driftscan/driftscan/internal/testenv"
)

// sawReads checks that Terraform did not go around the host.
func (s scanned) sawReads(t *testing.T, reads int) {
	t.Helper()
	mentions(t, s.log, fmt.Sprintf("reads=%d\n", reads))
	same(t, "plain routes", strings.Count(s.log, "plain route"), 0)
}

func TestHostServesBothProtocols(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		note := `provider::fake::upper("a")`
		if binary == sandbox.OldestTerraform {
			note = `"A"`
		}
		file := filepath.Join(t.TempDir(), "file")
		code := thing("top", "note = "+note) + fmt.Sprintf(`
			module "child" { source = "./child" }
			data "fake_thing" "top" { name = fake_thing.top.id }
			resource "local_file" "v5" {
			  filename = %q
			  content  = "text"
			}
			`, file)
		root := testenv.NewRoot(t, binary, testenv.Files{
			"versions.tf": testenv.RequireFake, "child/main.tf": testenv.RequireFake + thing("inner"),
			"main.tf": code + `resource "fake_label" "gone" { name = "gone" }`,
		})
		root.Init()
		root.Apply()
		root.Write(testenv.Files{"main.tf": code})
		root.Cloud.Set("inner", testenv.Attrs{"size": 2})
		root.Cloud.Delete("gone")
		check(t, os.Remove(file))

		s := scanOnce(t, root, terraform.Options{})
		s.sawReads(t, 4)
		expect(t, s.results[0], noError, outcomes{
			"fake_thing.top": inSync, "module.child.fake_thing.inner": modified, "fake_label.gone": deleted, "local_file.v5": deleted,
		})
	})
}

func TestEachConfigurationHasItsOwnProcess(t *testing.T) {
	t.Parallel()
	top := testenv.NewRoot(t, sandbox.Terraform, nil)
	versions := map[string]string{"one": testenv.RequireFake, "two": testenv.RequireFakeV2}
	clouds := map[string]*testenv.Cloud{}
	for name, require := range versions {
		code := require
		for _, alias := range []string{"east", "west"} {
			cloud := testenv.NewCloud(t)
			clouds[name+"/"+alias] = cloud
			code += fmt.Sprintf(`
				provider "fake" {
				  alias = %[1]q
				  dir   = %[2]q
				}
				resource "fake_thing" %[1]q {
				  provider = fake.%[1]s
				  name     = "same"
				}
				`, alias, cloud.Dir)
		}
		root := top.Sub(name)
		root.Write(testenv.Files{"main.tf": code})
		root.Init()
		root.Apply()
	}
	for _, cloud := range clouds {
		cloud.ClearCalls()
	}
	clouds["one/west"].Delete("same")
	clouds["two/east"].Set("same", testenv.Attrs{"size": 1})

	s := scanOnce(t, top, terraform.Options{})
	s.sawReads(t, 2)
	expect(t, s.results[0], noError, outcomes{"fake_thing.east": inSync, "fake_thing.west": deleted})
	expect(t, s.results[1], noError, outcomes{"fake_thing.east": modified, "fake_thing.west": inSync})
	processes := map[int]bool{}
	for name, cloud := range clouds {
		calls := cloud.Calls()
		same(t, name+": calls", len(calls), 2)
		same(t, name+": the process that was configured reads", calls[1].PID, calls[0].PID)
		same(t, name+": folder", filepath.Base(calls[0].Cwd), filepath.Dir(name))
		mentions(t, versions[filepath.Dir(name)], calls[0].Version)
		same(t, name+": still running", testenv.Alive(t, calls[0].PID), false)
		processes[calls[0].PID] = true
	}
	same(t, "processes", len(processes), len(clouds))
}

func TestSameNamesInOtherRegionsAndAccounts(t *testing.T) {
	t.Parallel()
	top := testenv.NewRoot(t, sandbox.Terraform, nil)
	sandbox.SendAWSTo(top.Env, testenv.Moto(t))
	place := func(alias, account, region string) string {
		return fmt.Sprintf(`
			provider "aws" {
			  alias  = %[1]q
			  region = %[3]q
			  assume_role { role_arn = "arn:aws:iam::%[2]s:role/scan" }
			}
			resource "aws_sns_topic" %[1]q {
			  provider = aws.%[1]s
			  name     = "same"
			}
			resource "aws_iam_user" %[1]q {
			  provider = aws.%[1]s
			  name     = "same-%[3]s"
			  tags     = { Account = %[2]q }
			}
			`, alias, account, region)
	}
	one := place("a", "111111111111", "us-east-1") + place("b", "222222222222", "us-east-1")
	two := place("c", "111111111111", "eu-west-1") + place("d", "333333333333", "us-east-1")
	// One apply serves both roots: each starts the whole provider several times.
	all := top.Sub("one")
	all.Write(testenv.Files{"main.tf": one + two})
	all.Init()
	all.Apply()
	top.Write(testenv.Files{"one/main.tf": one, "two/main.tf": two, "two/.terraform.lock.hcl": contentsOf(t, all.Dir, ".terraform.lock.hcl")})
	splitState(t, top, map[string]string{"a": "one", "b": "one", "c": "two", "d": "two"})

	s := scanOnce(t, top, terraform.Options{})
	s.sawReads(t, 4)
	expect(t, s.results[0], noError, outcomes{"aws_sns_topic.a": inSync, "aws_iam_user.a": inSync, "aws_sns_topic.b": inSync, "aws_iam_user.b": inSync})
	expect(t, s.results[1], noError, outcomes{"aws_sns_topic.c": inSync, "aws_iam_user.c": inSync, "aws_sns_topic.d": inSync, "aws_iam_user.d": inSync})
}

func TestAFailedReadStopsNoOther(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		code := counted("many", "12") + thing("dependent", `note = join(",", fake_thing.many[*].id)`)
		root := testenv.Applied(t, binary, code+counted("orphan", "3"))
		root.Write(testenv.Files{"main.tf": code})
		want := outcomes{"fake_thing.dependent": modified, "fake_thing.many[10]": inSync, "fake_thing.many[11]": deleted}
		for i := range 10 {
			root.Cloud.Fail(fmt.Sprint("many", i), "Read refused", "AccessDenied")
			want[fmt.Sprintf("fake_thing.many[%d]", i)] = "read_failed"
		}
		root.Cloud.Fail("orphan1", "Read refused", "AccessDenied")
		maps.Copy(want, outcomes{"fake_thing.orphan[0]": inSync, "fake_thing.orphan[1]": "read_failed", "fake_thing.orphan[2]": inSync})
		root.Cloud.Delete("many11")
		root.Cloud.Set("dependent", testenv.Attrs{"size": 1})

		s := scanOnce(t, root, terraform.Options{})
		s.sawReads(t, 16)
		expect(t, s.results[0], drift.ErrPermission, want)
		for address, outcome := range want {
			if outcome == "read_failed" {
				mentions(t, recordOf(t, s.results[0], address).Notes, "Read refused: AccessDenied")
			}
		}
	})
}

func TestOneLimitPacesTheReadsOfAllRoots(t *testing.T) {
	t.Parallel()
	top := testenv.NewRoot(t, sandbox.Terraform, nil)
	for _, name := range []string{"a", "b"} {
		root := top.Sub(name)
		root.Write(testenv.Files{"main.tf": testenv.RequireFake + counted(name, "4")})
		root.Init()
		root.Apply()
	}
	top.Cloud.ClearCalls()
	began := time.Now()
	scanOnce(t, top, terraform.Options{ReadsPerSecond: 2})
	reads := top.Cloud.Calls("read")
	same(t, "reads", len(reads), 8)
	// Two go at once, and the other six take 3 s. A limit for each root would need 1 s.
	if took := reads[len(reads)-1].Time.Sub(began); took < 3*time.Second {
		t.Errorf("the reads took only %v", took)
	}
}

func TestThrottlingSlowsEveryRoot(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	calm := scanOnce(t, root, terraform.Options{}).engine.ReadRate()
	root.Cloud.ClearCalls()
	root.Cloud.FailTimes("a", 1, "Read failed", "ThrottlingException: Rate exceeded")

	s := scanOnce(t, root, terraform.Options{})
	expect(t, s.results[0], noError, outcomes{"fake_thing.a": inSync})
	same(t, "reads", root.Cloud.Reads(), []string{"a", "a"})
	if rate := s.engine.ReadRate(); calm < 1000 || rate > 10 {
		t.Errorf("the engine's rate went from %v to %v", calm, rate)
	}
}

func TestACrashedProviderFailsItsReads(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("first")+thing("second", "note = fake_thing.first.id"))
	root.Cloud.ClearCalls()
	root.Cloud.Delete("first")
	root.Cloud.Crash("second")
	s := scanOnce(t, root, terraform.Options{})
	expect(t, s.results[0], drift.ErrInternal, outcomes{"fake_thing.first": deleted, "fake_thing.second": "read_failed"})
	same(t, "still running", testenv.Alive(t, root.Cloud.Calls()[0].PID), false)
}

func TestInDoubtTheRootTakesThePlainRoute(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		arrange func(*testing.T, *testenv.Root)
		why     string
	}{
		"no lock file": {func(t *testing.T, root *testenv.Root) {
			check(t, os.Remove(filepath.Join(root.Dir, ".terraform.lock.hcl")))
		}, "no lock file"},
		"a provider missing from the lock file": {func(_ *testing.T, root *testenv.Root) {
			root.Write(testenv.Files{".terraform.lock.hcl": "\n"})
		}, "lock file needs changes"},
		"a cache that cannot be used": {func(t *testing.T, root *testenv.Root) {
			dir := filepath.Join(root.Env["XDG_CACHE_HOME"], "driftscan")
			check(t, cmp.Or(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "providers"), nil, 0o600)))
		}, "not a directory"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := testenv.Applied(t, sandbox.Terraform, thing("a"))
			root.Cloud.Delete("a")
			tc.arrange(t, root)
			s := scanOnce(t, root, terraform.Options{})
			expect(t, s.results[0], noError, outcomes{"fake_thing.a": deleted})
			mentions(t, s.log, "plain route")
			mentions(t, s.log, tc.why)
		})
	}
}

func TestAPlatformWithoutSocketsTakesThePlainRoute(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Cloud.Delete("a")
	var log strings.Builder
	engine := newEngine(t, root, terraform.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	engine.LoseSockets()
	expect(t, scanWith(t, engine)[0], noError, outcomes{"fake_thing.a": deleted})
	mentions(t, &log, `"taking the plain route" root=. why="this platform has no private sockets"`)
}

func TestATemporaryFolderTooLongForASocket(t *testing.T) {
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	temp := filepath.Join(t.TempDir(), strings.Repeat("x", 110))
	check(t, os.Mkdir(temp, 0o700))
	t.Setenv("TMPDIR", temp)
	root.Env["TMPDIR"] = temp
	hosted := scanOnce(t, root, terraform.Options{})
	hosted.sawReads(t, 1)
	expect(t, hosted.results[0], noError, outcomes{"fake_thing.a": inSync})
	expect(t, scanOnce(t, root, terraform.Options{NoProviderHost: true}).results[0], noError, outcomes{"fake_thing.a": inSync})
}

func TestAnUnmetConstraintFailsAsInTerraform(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("a"))
		root.Write(testenv.Files{"call.tf": `module "child" { source = "./child" }`, "child/main.tf": strings.Replace(testenv.RequireFake, "1.0.0", ">= 99", 1)})
		root.Cloud.ClearCalls()
		s := scanOnce(t, root, terraform.Options{})
		expectRefusal(t, s.results[0], drift.ErrConfiguration, "version constraint")
		same(t, "calls", len(root.Cloud.Calls()), 0)
	})
}

func TestASchemaThatDependsOnTheEnvironment(t *testing.T) {
	t.Parallel()
	root := testenv.Applied(t, sandbox.Terraform, thing("a"))
	root.Env["FAKE_EXPERIMENT"] = "on"
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
	root.Write(testenv.Files{"provider.tf": `provider "fake" { experiment = true }`})
	expect(t, scanOne(t, root, terraform.Options{}), noError, outcomes{"fake_thing.a": inSync})
}

func TestAnInvalidProviderConfigurationReadsNothing(t *testing.T) {
	t.Parallel()
	testenv.EachBinary(t, func(t *testing.T, binary sandbox.Tool) {
		root := testenv.Applied(t, binary, thing("a"))
		root.Write(testenv.Files{"provider.tf": fmt.Sprintf(`provider "fake" { dir = %q }`, root.Cloud.Dir+"/")})
		root.Cloud.ClearCalls()
		s := scanOnce(t, root, terraform.Options{})
		mentions(t, s.results[0].Error, "Invalid folder")
		same(t, "counts", s.results[0].Counts(), drift.Counts{NotChecked: 1})
		same(t, "calls", len(root.Cloud.Calls()), 0)
	})
}
