#!/usr/bin/env bash
# Builds an archive of the CLI for each platform, and their checksums, in dist/.
#
#   scripts/dist.sh [OS/ARCH...]      (default: Linux and macOS, amd64 and arm64)
#
# The version is the one that Go stamps: the commit's tag, or else its time and hash.
set -euo pipefail

CDPATH='' cd -- "$(dirname -- "$0")/.."
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
for platform; do
  if ! [[ $platform =~ ^[a-z0-9]+/[a-z0-9]+$ ]]; then
    echo "dist: \"$platform\" is not OS/ARCH, such as linux/arm64" >&2
    exit 1
  fi
done

# Outside the checkout, where a new file would mark the version as dirty.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"

for platform; do
  os=${platform%/*} arch=${platform#*/}
  program=driftscan$(GOOS=$os GOARCH=$arch go env GOEXE)
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -buildvcs=true -trimpath -ldflags='-s -w' -o "$work/$program" ./examples/driftscan
  version=$(go version -m "$work/$program" | awk '$1 == "mod" { gsub(/[()]/, "", $3); print $3 }')
  COPYFILE_DISABLE=1 tar -czf "$work/dist/driftscan_${version}_${os}_$arch.tar.gz" -C "$work" "$program"
done

checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
(cd "$work/dist" && "${checksum[@]}" driftscan_*.tar.gz >SHA256SUMS)

rm -rf dist
mv "$work/dist" dist
ls dist/*
