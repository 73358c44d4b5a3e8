#!/usr/bin/env bash
# Installs what the build and the tests lack on Debian or Ubuntu. Arguments name more packages.
set -euo pipefail

packages=(ccache clang-22 cmake dpkg-dev file g++ git libclang-22-dev libgmock-dev libgtest-dev
  liblz4-dev libpolly-22-dev libpugixml-dev libtomlplusplus-dev libyaml-cpp-dev libzstd-dev lld-22
  llvm-22-dev llvm-22-tools make ninja-build python3 zlib1g-dev "$@")
missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' installed' ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root() { if ((EUID)); then sudo "$@"; else "$@"; fi; }
install() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

echo "Installing ${missing[*]}"
as_root apt-get update -qq
if ! apt-cache show llvm-22-dev >/dev/null 2>&1; then
  echo "This release has no LLVM 22, so it will come from the LLVM project's own packages"
  install ca-certificates curl
  release=$(. /etc/os-release && echo "${UBUNTU_CODENAME:-$VERSION_CODENAME}")
  key=/usr/share/keyrings/llvm.asc
  curl -fsS https://apt.llvm.org/llvm-snapshot.gpg.key | as_root tee $key >/dev/null
  echo "deb [signed-by=$key] https://apt.llvm.org/$release/ llvm-toolchain-$release-22 main" |
    as_root tee /etc/apt/sources.list.d/llvm-22.list >/dev/null
  as_root apt-get update -qq
fi
install "${missing[@]}"
