# Runs a command in a cgroup, mounts and PIDs of its own until standard input closes, and then removes every trace.
# The test holds the other end of that pipe, so the host ends with the test however the test ends.
# Usage: sh supervise.sh CGROUP COMMAND...
cgroup=$1
shift
mkdir -p "$cgroup" || exit
trap '' HUP INT PIPE

# The outer machine needs no systemd and may have cgroup v1 mounted: the command sees only cgroup v2.
(
	trap - HUP INT PIPE
	echo 0 >"$cgroup/cgroup.procs" || exit
	exec unshare --mount --cgroup --pid --fork --mount-proc --kill-child sh -ec '
		for dir in /run /dev/shm /sys/fs/cgroup; do mount -t tmpfs tmpfs $dir; done
		mount -t cgroup2 cgroup2 /sys/fs/cgroup
		exec "$@"' - "$@"
) </dev/null &
host=$!

read -r _
kill -KILL $host 2>/dev/null
wait $host 2>/dev/null

for _ in $(seq 600); do
	find "$cgroup" -depth -type d -delete 2>/dev/null && exit
	sleep 0.1
done
echo "cannot remove $cgroup" >&2
exit 1
