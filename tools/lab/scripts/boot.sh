#!/bin/bash
# Usage: boot.sh NAME
# The first process of a machine. It mounts the machine's file systems, moves into them, and then only waits.
set -euo pipefail
read -r id _ </proc/self/stat
cd "/mnt/machines/$1"
mkdir -p root changes work containerd kubelet
mount -t overlay -o "userxattr,lowerdir=/mnt/tree,upperdir=$PWD/changes,workdir=$PWD/work" overlay root

attach() {
  mkdir -p "root$2"
  mount --rbind "$1" "root$2"
}
attach /mnt/shared /lab
attach /mnt/bin /opt/kubernetes
# An overlay cannot hold the layers of another overlay.
attach containerd /var/lib/containerd
attach kubelet /var/lib/kubelet

mount -t proc proc root/proc
mount -t sysfs sysfs root/sys
attach /sys/fs/cgroup /sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs root/run

# A user namespace cannot create devices, so it borrows the harmless ones.
mount -t tmpfs -o mode=755 tmpfs root/dev
mkdir root/dev/{net,pts,shm}
for device in /dev/{full,null,random,tty,urandom,zero}; do
  touch "root$device"
  mount --bind "$device" "root$device"
done
touch root/dev/net/tun
mount --bind /mnt/dev/tun root/dev/net/tun
mount -t devpts -o newinstance,ptmxmode=666 devpts root/dev/pts
ln -s pts/ptmx root/dev/ptmx
ln -s /proc/self/fd root/dev/fd

# The kernel has one boot id for all of its namespaces.
cat /proc/sys/kernel/random/uuid >root/run/boot-id
mount --bind root/run/boot-id root/proc/sys/kernel/random/boot_id
[ -s root/etc/machine-id ] || tr -d - </proc/sys/kernel/random/uuid >root/etc/machine-id
hostname "$1"
echo "127.0.0.1 localhost $1" >root/etc/hosts
echo 'nameserver 127.0.0.1' >root/etc/resolv.conf

cd root
pivot_root . mnt
cd /
hash -r
umount --lazy /mnt
mount --make-rshared /
echo "$id" >"/lab/running/$1"
exec env --ignore-signal=CHLD sleep infinity
