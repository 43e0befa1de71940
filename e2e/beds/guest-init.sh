#!/bin/busybox sh
# The soft-RDMA guest's first process. It borrows the host's programs, runs /tmp/work/job.sh, and powers off.
/bin/busybox --install -s /bin
mount -t proc proc /proc
for module in $(cat /modules/order); do insmod "/modules/$module.ko"; done

share() { mkdir -p "/root$2" && mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000$3" "$1" "/root$2"; }
share host / ,ro,cache=loose
mount -t proc proc /root/proc
mount -t sysfs sysfs /root/sys
mount -t tracefs tracefs /root/sys/kernel/tracing
mount -t devtmpfs dev /root/dev
mkdir /root/dev/shm
for folder in tmp run dev/shm; do mount -t tmpfs tmpfs "/root/$folder"; done
share checkout /tmp/rankwatch ,ro,cache=loose
share node /tmp/node ,ro,cache=loose
share work /tmp/work ''
hostname guest
ulimit -l unlimited

env PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp /bin/chroot /root /bin/bash /tmp/work/job.sh </root/dev/null
sync
poweroff -f
