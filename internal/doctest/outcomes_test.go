package doctest_test

// notHere has the start of each command that TestSamples does not run, and the reason.
var notHere = map[string]string{
	"git config --global url.":        "installByURL runs it",
	"GOPRIVATE=github.com/driftscan ": "installByURL runs it",
	"go mod tidy":                     "installByURL runs it",
	"go install ./examples/driftscan": "installByURL installs the same package, and the tests of examples build it in place",
	"make dist":                       "TestArchiveInstallsAndScans runs it for this platform",
	"sha256sum --check":               "TestArchiveInstallsAndScans runs it",
	"mkdir -p ~/.local/bin":           "TestArchiveInstallsAndScans runs it",
	"tar -xzf driftscan_":             "TestArchiveInstallsAndScans runs it",
	"make demo":                       "the test of internal/demo runs its program",
	"make build":                      "it writes to the checkout; the tests of examples build the same programs",
	"make test":                       "it runs this test",
	"make lint":                       "CI runs it",
	"make bench":                      "it takes minutes",
	"make soak":                       "it takes minutes; the test of internal/soak runs a few of its scans",
	"go test ":                        "it runs tests or benchmarks; TestNamedTestsExist checks their names",
	"$ env TF_WORKSPACE=prod ":        "it is a remedy as printed; the tests of engines/terraform run such remedies",
	"- alert: DriftDetectorSilent":    "it needs Prometheus; TestWatch in examples reads its series",
}

const (
	rootDrift  = `DRIFTED +infra \(prod\).*~ size  1 -> 2`
	stackDrift = `DRIFTED +123456789012/us-east-1/orders.*~ /MaxSessionDuration  3600 -> 7200`
	who        = `who: .* UpdateRole by`
	unmanaged  = `\? ` + queueARN
	stackID    = "123456789012/us-east-1/orders"

	usePast = `echo 'history: past' > driftscan.yaml`
	// The default port may be taken.
	anyPort = `echo 'watch: {listen: "127.0.0.1:0"}' > driftscan.yaml`
)

// outcomes has each command by its first line, and each Go sample by its goKey.
var outcomes = map[string]outcome{
	"driftscan --version":                 {want: `version v0\.0\.0-20200101000000-`},
	"source <(driftscan completion bash)": {swap: []string{"bash)", "bash); complete -p driftscan"}, want: `__start_driftscan`},

	"driftscan scan":                    {code: 2, want: rootDrift},
	"driftscan scan infra":              {code: 2, want: rootDrift},
	"driftscan scan infra --all-stacks": {code: 2, want: `2 resources drifted in 2 of 2 targets`},
	"driftscan scan infra --workspace prod --var-file prod.tfvars": {code: 2, want: rootDrift},
	"driftscan scan --stack NAME":                                  {swap: []string{"NAME", "orders"}, code: 2, want: stackDrift},
	"driftscan scan --stack orders --region eu-west-1":             {code: 2, want: `DRIFTED +123456789012/eu-west-1/orders`},
	"driftscan scan --dry-run":                                     {want: `terraform infra.*plan`},
	"driftscan scan --all-stacks --org-role driftscan-reader --selector 'region=eu-*' --dry-run": {
		before: "export AWS_REGION=eu-west-1", want: `(cloudformation \d{12}/eu-west-1/orders.*){2}Targets: 2\.`,
	},
	"driftscan discover":            {want: `"id": "infra"`},
	"driftscan audit infra":         {before: ignoreChanges, want: `high +fake_thing.db  all`},
	"driftscan audit --format json": {want: `"fake_thing.db"`},
	"driftscan canary --resource arn:aws:sns:us-east-1:123456789012:orders": {
		before: `export AWS_ENDPOINT_URL=$TAGGING_URL AWS_ENDPOINT_URL_CLOUDFORMATION=$TAGGING_URL
			echo 'cloudformation: {all_stacks: true}' > driftscan.yaml; exec <<< yes`,
		want: `The scan found the tag on "Topic"`,
	},

	"driftscan scan infra --all-stacks --format json > report.json":    {before: "rm report.json", code: 2, after: "jq .results[].status report.json", want: `("DRIFTED"\n){2}`},
	"code=0; driftscan scan --format json > report.json || code=$?":    {want: `\ndrift\n$`},
	"driftscan scan --output html=drift.html --output json=drift.json": {code: 2, after: "cat drift.html", want: rootDrift + `.*<html.*fake_thing\.web`},
	"driftscan report drift.json --format markdown":                    {code: 2, want: `^#.*fake_thing`},
	`driftscan scan --output text=- --output github=- --output github-summary="$GITHUB_STEP_SUMMARY"`: {
		code: 2, after: "cat summary.md", want: `::(warning|error) .*\n#.*fake_thing`,
	},
	`jq -r '.results[] | .target.id as $t | .resources[]`: {want: "infra#prod\tfake_thing.web\tMODIFIED"},

	"mkdir -p shards": {before: "rm -r shards", after: "ls", want: `shards`},
	"driftscan scan --shard 0/2 --format json > shards/0.json": {after: "cat shards/0.json", want: `"index": 0`},
	"driftscan scan --shard 1/2 --format json > shards/1.json": {code: 2, after: "cat shards/1.json", want: `"index": 1`},
	"driftscan report shards/":                                 {code: 2, want: rootDrift},

	"driftscan scan infra --all-stacks --who --deploy-role 'terraform-*'":       {code: 2, want: who + `.*deployment`},
	"driftscan report shards/ --who":                                            {code: 2, want: who},
	"driftscan scan infra --all-stacks --unmanaged":                             {code: 2, want: unmanaged},
	"driftscan report shards/ --unmanaged --unmanaged-source resource-explorer": {code: 2, want: unmanaged + `.*Resource Explorer`},

	`driftscan scan --history .driftscan --webhook "$SLACK_WEBHOOK_URL"`: {code: 2, want: `webhook: .*Drift in infra`},
	"driftscan scan --history s3://acme-drift/prod":                      {code: 2, want: `History: 1 new`},
	"driftscan history --history s3://acme-drift/prod":                   {want: rootDrift + `.*since 20`},
	"driftscan report shards/ --history ...":                             {swap: []string{"...", "past"}, code: 2, want: `2 ongoing`},
	`driftscan history --history past --at "13 August"`:                  {want: rootDrift + `.*since 2020-01-01`},
	`driftscan history --at "13 August"`:                                 {before: usePast, want: rootDrift},
	`driftscan history --at "2027-08-13 14:00"`:                          {before: usePast, want: rootDrift},
	"driftscan history --runs":                                           {before: usePast, want: `2020-01-01 .*DRIFTED`},
	"driftscan history --forget TARGET":                                  {before: usePast, swap: []string{"TARGET", stackID}, after: "driftscan history", want: `Role: dropped`},
	"terraform show " + keptPlan: {
		before: `driftscan scan --keep-plans plans --fail-on none > /dev/null; cd infra; terraform init > /dev/null`,
		swap:   []string{keptPlan, "-no-color ../plans/*/*.tfplan"}, want: `size += 1 -> 2`,
	},

	"driftscan watch --schedule @hourly --history past":                      {before: anyPort, stop: true, want: `serving /metrics`},
	"driftscan watch infra --schedule @hourly --history past --run-at-start": {before: anyPort, stop: true, want: `History: .*DRIFTED +infra/pay/prod`},
	"driftscan watch": { // The next step also finds the root where this one moves it.
		before: `printf '%s  run_at_start: true\n  listen: 127.0.0.1:0\n' "$WATCH_YAML" > driftscan.yaml
			mkdir -p teams/pay; cp -R infra teams/pay/prod; mv infra flat; mv teams infra`,
		stop: true, want: `(DRIFTED +infra/pay/prod.*){2}`,
	},

	"README.md: tf, err := terraform.New":                                   {want: `2 resources drifted in 2 of 2 targets`},
	"docs/alerts.md: slack, err := notify.NewSlack":                         {code: 2, want: `webhook: .*Drift in .` + stackID},
	"docs/attribution.md: rep, _ := scanner.Scan":                           {after: "show(rep)", want: who},
	"docs/cloudformation.md: awsConfig, err := awsconfig.LoadDefaultConfig": {after: "show(rep)", want: `2 resources drifted in 2 of 2 targets`},
	"docs/cloudformation.md: engine := cloudformation.New":                  {after: "fmt.Println(engine.Targets(ctx))", want: `(\d{12}/eu-west-1/orders.*){2}<nil>`},
	"docs/cloudformation.md: server := cfntest.NewServer":                   {after: "scan(engine)", want: `/VisibilityTimeout  30 -> 45`},
	"docs/configuration.md: cfg, err := config.LoadDefault":                 {after: `show(rep); fmt.Println("code", code)`, want: rootDrift + `.*code 2`},
	"docs/deploy.md: scanner.Selector, err = drift.ParseSelector":           {after: "fmt.Println(targets); show(merged)", want: `^\[.*` + stackDrift},
	"docs/engines.md: type Engine interface":                                {after: "fmt.Println(Engine(scanner.Engines[0]).Name())", want: `cloudformation`},
	"docs/engines.md: func TestConformance":                                 {want: `--- PASS: Sample/`},
	"docs/estates.md: engine, err := terraform.New":                         {before: "mkdir -p x/pay; mv infra x/pay/prod; mv x infra", after: "defer engine.Close(); fmt.Println(engine.Targets(ctx))", want: `env:prod project:pay.*<nil>`},
	"docs/estates.md: terraform.Override":                                   {before: variants, after: scanVariants, want: `app#eu.*app#us`},
	"docs/history.md: h, err := history.Open":                               {want: `Open since 2020-01-01.*paged about ` + stackID},
	"docs/reports.md: outputs, err := report.NewOutputs":                    {want: `"type":"summary".*"status":"DRIFTED"`},
	"docs/terraform.md: engine, err := terraform.New":                       {after: "scan(engine)", want: rootDrift},
	"docs/unmanaged.md: rep, _ := scanner.Scan":                             {after: "show(rep)", want: unmanaged},
	"docs/watch.md: w, err := watch.New": {
		swap: []string{"30 2 * * *", "@every 1s", `Listen(ctx, "")`, `Listen(ctx, "127.0.0.1:0")`}, stop: true, want: `recorded`,
	},
}

const (
	keptPlan      = "/var/lib/drift/plans/infra-network-5c0e7d1a/20270104T090312Z-k3vq7m2x.tfplan"
	ignoreChanges = `printf 'resource "fake_thing" "db" {\n lifecycle {\n ignore_changes = all\n }\n}\n' > infra/db.tf`
	variants      = `mv infra app; mkdir app/backends app/vars; touch app/backends/{eu,us}.hcl app/vars/{eu,us}.tfvars`
	scanVariants  = `engine, err := terraform.New([]string{"."}, &terraform.Options{Overrides: []terraform.Override{value}})
		check(err); defer engine.Close(); fmt.Println(engine.Targets(ctx))`
)
