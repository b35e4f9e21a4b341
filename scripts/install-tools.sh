#!/usr/bin/env bash
# Installs the pinned tools from conda-forge into .tools/.
#
#   scripts/install-tools.sh [demo] [test] [lint]      (default: all three)
#
# .tools/bin holds links to the programs. .tools/mirror is a filesystem_mirror
# for both terraform and tofu. A part that is up to date is left alone.
set -euo pipefail

main_pins=(
  terraform=1.15.5
  terraform-provider-aws=6.46.0
  terraform-provider-local=2.9.0
  terraform-provider-random=3.9.0
  moto=5.1.22 flask flask-cors
)
extra_pins=(opentofu=1.11.5 terragrunt=1.0.6)
aws_pins=(awscli=2.36.47)
oldest_pins=(terraform=1.5.7)
jq_pins=(jq=1.8.2)
lint_pins=(golangci-lint=2.12.2)
workflow_pins=(actionlint=1.7.12)
fake_versions=(1.0.0 2.0.0)

repo=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)
tools=$repo/.tools

die() {
  printf 'install-tools: %s\n' "$@" >&2
  exit 1
}

# ensure PART COMMAND [ARG...] runs the command unless the part's stamp shows
# that it already ran. The stamp goes first and comes back last, so an
# interrupted install is redone. It holds the folder's path because a conda
# prefix stops working when it is moved.
ensure() {
  local stamp=$tools/$1.stamp want="$tools $*"
  if [[ -d $tools/$1 && -f $stamp && $(<"$stamp") == "$want" ]]; then
    return
  fi
  rm -f "$stamp"
  "${@:2}"
  printf '%s\n' "$want" >"$stamp"
}

conda_program() {
  local candidate
  for candidate in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if [[ -n $candidate ]] && command -v "$candidate"; then
      return
    fi
  done
  die "the tools come from conda-forge, and none of micromamba, mamba and conda is on PATH." \
    "micromamba is a single file that needs no root: run 'brew install micromamba', or follow" \
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

# create_prefix PART PIN...
create_prefix() {
  local conda
  conda=$(conda_program)
  echo "Installing ${*:2}" >&2
  rm -rf "${tools:?}/$1"
  "$conda" create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# link TARGET PATH leaves a correct link alone, since tests may be using it.
link() {
  if [[ ! $1 -ef $2 ]]; then
    mkdir -p "$(dirname "$2")"
    ln -sfn "$1" "$2"
  fi
}

# Terraform follows a link in a mirror only at the platform folder.
link_providers() {
  local plugins=$tools/main/plugins/registry.terraform.io package registry
  find "$tools/mirror" -type l ! -exec test -e {} \; -delete
  for package in "$plugins"/*/*/*/*; do
    for registry in registry.terraform.io registry.opentofu.org; do
      link "$package" "$tools/mirror/$registry/${package#"$plugins"/}"
    done
  done
}

# build_fake PLATFORM SOURCE_CHECKSUM VERSION...; the checksum is for the stamp.
build_fake() {
  local version package
  echo "Building the test provider" >&2
  for version in "${@:3}"; do
    package=$tools/fake/$version
    mkdir -p "$package"
    CGO_ENABLED=0 go -C "$repo/internal/testprovider" build -buildvcs=false -race=false \
      -ldflags "-s -w -X main.version=$version" -o "$tools/fake/partial" .
    mv -f "$tools/fake/partial" "$package/terraform-provider-fake_v$version"
  done
}

install_demo() {
  ensure main create_prefix main "${main_pins[@]}"
  link "$tools/main/bin/terraform" "$tools/bin/terraform"
  link_providers
}

install_test() {
  local platform checksum version
  install_demo
  ensure extra create_prefix extra "${extra_pins[@]}"
  link "$tools/extra/bin/tofu" "$tools/bin/tofu"
  link "$tools/extra/bin/terragrunt" "$tools/bin/terragrunt"
  ensure aws create_prefix aws "${aws_pins[@]}"
  link "$tools/aws/bin/aws" "$tools/bin/aws"
  ensure oldest create_prefix oldest "${oldest_pins[@]}"
  ensure jq create_prefix jq "${jq_pins[@]}"
  link "$tools/jq/bin/jq" "$tools/bin/jq"

  command -v go >/dev/null || die "go is not on PATH; the test provider is built with it."
  platform=$(go env GOHOSTOS)_$(go env GOHOSTARCH)
  checksum=$(cat "$repo"/internal/testprovider/{*.go,go.mod,go.sum} | cksum)
  ensure fake build_fake "$platform" "$checksum" "${fake_versions[@]}"
  for version in "${fake_versions[@]}"; do
    link "$tools/fake/$version" "$tools/mirror/example.com/driftscan/fake/$version/$platform"
  done
}

install_lint() {
  ensure lint create_prefix lint "${lint_pins[@]}"
  link "$tools/lint/bin/golangci-lint" "$tools/bin/golangci-lint"
  ensure workflow create_prefix workflow "${workflow_pins[@]}"
  link "$tools/workflow/bin/actionlint" "$tools/bin/actionlint"
}

(($#)) || set -- demo test lint
for set in "$@"; do
  case $set in
  demo | test | lint) ;;
  *) die "unknown set of tools '$set' (known: demo, test, lint)" ;;
  esac
done

mkdir -p "$tools/mirror"
# Two runs at once (make -j) take turns. macOS has no flock.
if command -v flock >/dev/null; then
  exec 9>"$tools/lock"
  flock 9
fi
for set in "$@"; do
  "install_$set"
done
