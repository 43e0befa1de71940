#!/bin/bash
# A throw-away cluster: head and n1..nN on 10.88.0.0/24, with no route out and two ordinary users, `ada` and `bob`.
# Usage: cluster.sh NODES HOME [PATH...], as root. Each PATH is made readable for ada. All of it ends when stdin does.
set -eu
if [ $$ != 1 ]; then
  exec unshare --net --uts --ipc --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi
nodes=$1 home=$2
shift 2
bed=/run/bed

replace_file() { cat >"$bed/${1##*/}" && mount --bind "$bed/${1##*/}" "$1"; }

# A path under a private folder, such as /root, reappears under an open one. So does one under /tmp, which the cluster has
# to itself: Open MPI names its files there by host, user and pid, and those are the same in the cluster next door.
open_paths() {
  local index=0 path folder closed=()
  for path; do
    mkdir "$bed/kept$((++index))"
    mount --bind "$path" "$bed/kept$index"
    for ((folder = 1; folder <= ${#path}; folder++)); do
      [ "${path:folder:1}" != / ] || [ -n "$(find "${path:0:folder}" -maxdepth 0 -perm -o+x)" ] || closed+=("${path:0:folder}")
    done
  done
  mount -t tmpfs -o mode=1777 tmp /tmp
  for folder in "${closed[@]}"; do mkdir -p "$folder" && mount -t tmpfs -o mode=755 open "$folder"; done
  index=0
  for path; do mkdir -p "$path" && mount --bind "$bed/kept$((++index))" "$path"; done
}

add_users() {
  replace_file /etc/passwd <<END
root:x:0:0::/root:/bin/sh
ada:x:4242:4242::$home:/bin/bash
bob:x:4243:4243::$home/bob:/bin/bash
nobody:x:65534:65534::/:/bin/false
END
  printf 'root:x:0:\nada:x:4242:\nbob:x:4243:\n' | replace_file /etc/group
  mkdir -p "$home/.ssh"
  ssh-keygen -q -t ed25519 -N '' -f "$home/.ssh/id_ed25519"
  cp "$home/.ssh/id_ed25519.pub" "$home/.ssh/authorized_keys"
  printf 'StrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel error\n' >"$home/.ssh/config"
  chown -R ada: "$home"
  install -d -o bob -g bob "$home/bob"
  chmod 755 "$home"
  dropbearkey -t ed25519 -f $bed/host-key >/dev/null 2>&1
}

# What a host has to itself. A network namespace alone would let MPI find its peers in shared memory.
become_host() {
  hostname "$1"
  mount -t sysfs sysfs /sys
  mount -t tmpfs shm /dev/shm
  mount -t tmpfs scratch /run/bed/scratch
  # As e2e/support/sandbox.ts does, and for its reason.
  install -d -o 4242 -g 4242 {/tmp,/run/bed/scratch}/ompi."$1".4242{,/kept}
  mount -t tmpfs -o mode=755 site /run/rankwatch
  ip link set lo up
  dropbear -s -r /run/bed/host-key -P "/run/bed/scratch/dropbear.pid"
}
export -f become_host

add_node() {
  local name=n$1 pid
  unshare --net --uts --ipc --mount bash -ec "become_host $name; echo \$\$ >$bed/$name.pid; exec sleep infinity" &
  until [ -s "$bed/$name.pid" ]; do sleep 0.01; done
  pid=$(<"$bed/$name.pid")
  ip link add "to-$name" type veth peer name eth0 netns "$pid"
  ip link set "to-$name" addrgenmode none master eth0 up
  nsenter -t "$pid" -n sh -ec "ip addr add 10.88.0.$1/24 dev eth0; ip link set eth0 addrgenmode none up"
}

mount -t tmpfs -o mode=755 run /run
mkdir -p $bed/scratch $bed/rankwatch /run/rankwatch
# Where a site would install it. The checkout may be under /tmp, which a job can have to itself.
mount --bind "$(dirname "$0")/../.." $bed/rankwatch
open_paths "$home" "$@"
{
  printf '127.0.0.1 localhost\n10.88.0.254 head\n'
  for index in $(seq "$nodes"); do echo "10.88.0.$index n$index"; done
} | replace_file /etc/hosts
printf '%s: files\n' passwd group hosts | replace_file /etc/nsswitch.conf
add_users

# The switch is head's own interface, so that every host has the same name for it.
ip link add eth0 address 02:00:00:00:00:fe type bridge
ip addr add 10.88.0.254/24 dev eth0
ip link set eth0 addrgenmode none up
for index in $(seq "$nodes"); do add_node "$index"; done
become_host head
echo $$ >$bed/head.pid
while ip -oneline link | grep -q 'state \(DOWN\|LOWERLAYERDOWN\)'; do sleep 0.02; done

echo 'the cluster is up'
while read -r _; do :; done
