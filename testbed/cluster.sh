#!/bin/bash
# A real one-node Kubernetes whose pods really run, with no Docker and no image registry.
# See README.md beside this file.
#
#   cluster.sh up N          start cluster N (0-7) and link it to the others that are up
#   cluster.sh exec N CMD…   run CMD on its network, with KUBECONFIG and kubectl set
#   cluster.sh start N CMD…  run CMD there in the background, until the cluster goes down
#   cluster.sh kill N PROGRAM     end one of its programs, such as kube-apiserver or minio, at once
#   cluster.sh revive N PROGRAM   start that again
#   cluster.sh image N NAME FILES [ENTRYPOINT…]   add an image that holds the folder FILES
#   cluster.sh down N
set -euo pipefail

source "$(dirname "$(realpath "$0")")/paths.sh"
action=$1 n=$2
state=$STATE_ROOT/$n
node_ip=10.$((80 + n)).0.1
service_cidr=10.$((96 + n)).0.0/16
export PATH=$TOOLS/bin:$PATH KUBECONFIG=$state/kubeconfig

await() {
  for _ in $(seq 240); do "$@" >/dev/null 2>&1 && return; sleep 0.5; done
  echo "timed out: $* (logs in $state/log)" >&2
  return 1
}

# record [NAME=VALUE…] CMD…: write a script that runs CMD and notes its id, and print its name.
record() {
  local word script
  for word; do [[ $word == *=* ]] || break; done
  script=$state/programs/$(basename "$word")
  printf 'cd %q\necho $$ >%q\nexec env %s\n' "$PWD" "$script.pid" "${*@Q}" >"$script"
  basename "$word"
}

start() { bash "$state/programs/$(record "$@")" >"$state/log/$1" 2>&1 & }

isolate() {
  mount --make-rshared /
  for dir in /run /var/log /var/lib/cni /var/lib/kubelet; do
    mkdir -p $dir && mount -t tmpfs tmpfs $dir
  done
  # kubelet sets these for the whole host. Private copies leave the host's values alone.
  for pair in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    local key=${pair%=*} copy
    copy=$(mktemp -p /run)
    echo "${pair#*=}" >"$copy"
    if [ -e "/proc/sys/$key" ]; then mount --bind "$copy" "/proc/sys/$key"; fi
  done
  # No default route: nothing in the cluster can address anything outside it.
  ip link set lo up
  # Without an address of its own a bridge borrows a port's, and pods stall when that port goes.
  ip link add cni0 address "02:00:00:00:00:1$n" type bridge
  ip addr add "$node_ip/16" dev cni0
  ip link set cni0 up
  ip route add "$service_cidr" dev cni0
  echo 1 >/proc/sys/net/ipv4/ip_forward
}

control_plane() {
  local token
  token=$(openssl rand -hex 16)
  openssl genrsa -out sa.key 2048 2>/dev/null
  echo "$token,admin,1,system:masters" >tokens.csv
  cat >kubeconfig <<YAML
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://$node_ip:6443", certificate-authority: $state/certs/apiserver.crt}}]
users: [{name: admin, user: {token: "$token"}}]
contexts: [{name: test, context: {cluster: test, user: admin}}]
current-context: test
YAML
  start etcd --data-dir etcd
  start kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir "$state/certs" \
    --advertise-address "$node_ip" --token-auth-file tokens.csv --authorization-mode RBAC \
    --service-account-key-file sa.key --service-account-signing-key-file sa.key \
    --service-account-issuer https://kubernetes.default.svc \
    --service-cluster-ip-range "$service_cidr" --kubelet-preferred-address-types InternalIP
  await kubectl get --raw /readyz
  start kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
    --service-account-private-key-file sa.key --root-ca-file certs/apiserver.crt
  start kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
}

# import_image NAME FILES [ENTRYPOINT…]: a nearly empty base plus the folder FILES at the root.
# /usr and POD_ENV are not in the image: they are mounted into every container.
import_image() {
  local work
  work=$(mktemp -d -p "$state")
  tar -cf "$work/layer.tar" -C "$state/rootfs" . -C "$2" .
  python3 - "$work" "$(dpkg --print-architecture)" "/opt/bin:$POD_ENV/bin:/usr/bin:/usr/sbin" "$1" "${@:3}" <<'PYTHON'
import hashlib, json, pathlib, sys
work, architecture, path, name, *entrypoint = sys.argv[1:]
work = pathlib.Path(work)
digest = hashlib.sha256((work / "layer.tar").read_bytes()).hexdigest()
(work / "config.json").write_text(json.dumps({
    "architecture": architecture, "os": "linux", "config": {"Env": [f"PATH={path}"], "Entrypoint": entrypoint},
    "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]}}))
(work / "manifest.json").write_text(json.dumps([{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]))
PYTHON
  tar -C "$work" -c layer.tar config.json manifest.json | ctr -n k8s.io images import - >/dev/null
  rm -r "$work"
}

container_runtime() {
  mkdir -p cni empty rootfs/{etc,tmp}
  cat >cni/10-pods.conflist <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0",
  "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "${node_ip%.1}.0/16", "routes": [{"dst": "0.0.0.0/0"}]}}]}
JSON
  # Without CAP_SYS_RESOURCE, rlimits cannot be raised nor OOM scores lowered.
  ctr oci spec | python3 -c '
import json, sys
spec = json.load(sys.stdin)
del spec["process"]["rlimits"]
spec["mounts"] += [{"type": "bind", "source": d, "destination": d, "options": ["rbind", "ro"]}
                   for d in dict.fromkeys(sys.argv[1:])]
json.dump(spec, sys.stdout)' /usr "$POD_ENV" >base-spec.json
  cat >containerd.toml <<TOML
version = 2
root = "$state/containerd"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "testbed.invalid/pause:1"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "$state/cni"}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
base_runtime_spec = "$state/base-spec.json"
TOML
  start containerd -c containerd.toml
  await ctr version
  chmod 1777 rootfs/tmp
  echo 'root:x:0:0::/tmp:/bin/sh' >rootfs/etc/passwd
  for dir in bin sbin lib lib64; do ln -s usr/$dir rootfs/$dir; done
  cp "$(command -v busybox)" rootfs/busybox # a pod's sandbox gets no mounts, so it must be static
  import_image testbed.invalid/pause:1 "$state/empty" /busybox sleep 2147483647
  import_image testbed.invalid/python:1 "$state/empty"
}

worker_node() {
  # Without cgroups for pods, a kubelet that mistakes a new container for a resized one crashes.
  local no_resizing=
  if kubelet --version | grep -qE 'v1\.3[34]\.'; then no_resizing=", InPlacePodVerticalScaling: false"; fi
  cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
clusterDNS: [$node_ip]
clusterDomain: cluster.local
resolvConf: ""
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 1Mi}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
featureGates: {KubeletInUserNamespace: true$no_resizing}
YAML
  printf '.:53 {\n kubernetes cluster.local {\n  kubeconfig %s test\n }\n}\n' "$KUBECONFIG" >Corefile
  # By default cAdvisor looks every 10 to 20 s, and a test would wait that long for a pod's CPU.
  start kubelet --config kubelet.yaml --kubeconfig kubeconfig --root-dir "$state/kubelet" \
    --cert-dir "$state/kubelet-certs" --node-ip "$node_ip" --hostname-override node \
    --housekeeping-interval 3s
  start kube-proxy --kubeconfig kubeconfig --hostname-override node --oom-score-adj 0 \
    --conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
  start coredns -conf Corefile
  await kubectl wait --for condition=Ready node/node --timeout 1s
  await kubectl get serviceaccount default
}

inside() { nsenter -t "$(cat "$STATE_ROOT/$1/pid")" -n "${@:2}"; }

# The ids that `record` notes hold only in here, so they cannot name another cluster's process.
among_its_processes() { inside "$n" --pid="/proc/$(pgrep -P "$(cat "$state/pid")")/ns/pid" "$@"; }

revive() { among_its_processes setsid -f bash "$state/programs/$1" >>"$state/log/$1" 2>&1 </dev/null; }

# route_to FROM TO: FROM reaches TO's node and pods over the veth named after TO.
route_to() {
  inside "$1" ip link set "peer$2" up
  inside "$1" ip route add "10.$((80 + $2)).0.0/16" via "10.$((80 + $2)).0.1" dev "peer$2" onlink
}

case $action in
  up)
    if [ -e "$state/pid" ]; then echo "cluster $n exists: run 'down $n' first" >&2; exit 1; fi
    mkdir -p "$state/log" "$state/programs"
    setsid unshare --net --mount --pid --fork --mount-proc --kill-child "$0" serve "$n" \
      >"$state/log/start" 2>&1 </dev/null &
    echo $! >"$state/pid"
    await test -e "$state/ready"
    for ready in "$STATE_ROOT"/*/ready; do
      other=$(basename "$(dirname "$ready")")
      if [ "$other" = "$n" ]; then continue; fi
      inside "$n" ip link add "peer$other" type veth peer name "peer$n" netns "$(cat "$STATE_ROOT/$other/pid")"
      route_to "$n" "$other"
      route_to "$other" "$n"
    done
    ;;
  serve) cd "$state"; isolate; control_plane; container_runtime; worker_node; touch ready; wait ;;
  exec) inside "$n" "${@:3}" ;;
  start) revive "$(record "${@:3}")" ;;
  kill)
    pid=$(cat "$state/programs/$3.pid")
    rm "$state/programs/$3.pid"
    among_its_processes bash -c "kill -KILL $pid && while kill -0 $pid 2>/dev/null; do sleep 0.05; done"
    ;;
  revive) revive "$3" ;;
  image) inside "$n" -m "$(realpath "$0")" import "$n" "$3" "$(realpath "$4")" "${@:5}" ;;
  import) import_image "${@:3}" ;;
  down)
    if [ ! -e "$state/pid" ]; then exit 0; fi
    pid=$(cat "$state/pid")
    if ps -o args= -p "$pid" | grep -q "serve $n$"; then
      init=$(pgrep -P "$pid")
      kill -KILL "$init" # the end of a PID namespace's first process ends all the others
      await test ! -e "/proc/$init"
    fi
    if mountpoint -q "$state/s3"; then umount --lazy "$state/s3"; fi # of an interrupted fault suite
    rm -rf "$state"
    ;;
  *) echo "usage: cluster.sh up|exec|start|kill|revive|image|down N" >&2; exit 2 ;;
esac
