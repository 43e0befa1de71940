#!/bin/bash
# Makes a kernel and an initrd with soft-RoCE and soft-iWARP in FOLDER, from Debian's packages, and installs nothing.
# Usage: build-guest.sh FOLDER
set -euo pipefail
beds=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"

release=$(apt-cache depends linux-image-amd64 | sed -n 's/.*Depends: linux-image-//p')
series=$(cut -d. -f1,2 <<<"$release")
version=$(apt-cache show "linux-image-$release" | sed -n '0,/^Version: /s///p')
fetch() { apt-get -qq download "$1=$version" 2>download.log || { cat download.log >&2 && false; }; }
unpack() { fetch "$1" && dpkg --extract "$1"_*.deb "$release" && rm "$1"_*.deb; }

# Debian leaves siw out of its kernel.
build_siw() {
  local headers=$PWD/$release/usr/src/linux-headers-$release package
  for package in "linux-image-$release" "linux-headers-$release" "linux-headers-${release%-amd64}-common" "linux-kbuild-$series"; do
    unpack "$package"
  done
  sed -i "s# /usr/src/# $PWD/$release/usr/src/#" "$headers/Makefile"
  fetch "linux-source-$series"
  mkdir -p "$release/siw"
  dpkg --fsys-tarfile linux-source-*.deb | tar -xO "./usr/src/linux-source-$series.tar.xz" |
    tar -xJ -C "$release/siw" --strip-components=5 "linux-source-$series/drivers/infiniband/sw/siw"
  rm linux-source-*.deb
  make -s -j2 -C "$headers" M="$PWD/$release/siw" CONFIG_RDMA_SIW=m CONFIG_DEBUG_INFO_BTF_MODULES= modules
}
[ -f "$release/siw/siw.ko" ] || build_siw

# In the order in which they must be loaded.
modules='virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p
  veth crc32_generic crc32c_generic libcrc32c udp_tunnel ip6_udp_tunnel configfs
  ib_core ib_uverbs ib_cm iw_cm rdma_cm rdma_ucm rdma_rxe siw'
rm -rf initrd
mkdir -p initrd/{bin,modules,proc,root}
cp "$(command -v busybox)" initrd/bin/
cp "$beds/guest-init.sh" initrd/init
for module in $modules; do
  strip --strip-debug -o "initrd/modules/$module.ko" "$(find "$release" -name "$module.ko")"
  echo "$module" >>initrd/modules/order
done
(cd initrd && find . | cpio --quiet -o -H newc | gzip -1) >initrd.gz
cp "$release/boot/vmlinuz-$release" vmlinuz
