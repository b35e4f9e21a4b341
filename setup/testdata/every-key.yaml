concurrency: 3
terraform:
  paths: .
  include: a
  exclude: b
  path_patterns: '{env}'
  refs: main
  terragrunt: terragrunt
  terragrunt_hooks: true
  mode: plan
  targets: a.b
  parallelism: 2
  reads_per_second: 0.5
  no_provider_host: true
  cache_dir: cache
  <<: &root
    binary: bin\tofu
    workspaces: prod
    var_files: envs\{workspace}.tfvars
    backend_config_files: backend.hcl
    backend_config: {key: 007}
    env: {TF_VAR_a: ' b ', AWS_PROFILE: ''}
    allow_empty_state: true
  overrides:
    - <<: *root
      paths: a
      selector: [env = prod]
      labels: {team: pay}
      variants: [eu, us]
cloudformation:
  stacks: a
  tags: {team: pay}
  tag_labels: team
  skip_nested: true
  stack_sets: '*'
  delegated_admin: true
  regions: eu-west-1
  profiles: a
  roles: arn:aws:iam::012345678901:role/a
  organization: {role: a, units: ou-ab12-cd34ef56, exclude: 012345678901}
  external_id: a
  requests_per_second: 2
