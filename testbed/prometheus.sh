#!/bin/bash
# Starts a Prometheus on the node's port 9090 of cluster N, which scrapes the kubelet's cAdvisor.
#
#   prometheus.sh N
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source "$here/paths.sh"
n=$1
node_ip=10.$((80 + n)).0.1
state=$STATE_ROOT/$n/prometheus

mkdir -p "$state"
cat >"$state/config.yaml" <<YAML
scrape_configs:
  - job_name: kubelet
    scrape_interval: 3s
    scheme: https
    metrics_path: /metrics/cadvisor
    tls_config: {insecure_skip_verify: true}
    static_configs: [{targets: ["$node_ip:10250"]}]
YAML
"$here/cluster.sh" start "$n" "$PROMETHEUS/bin/prometheus" --config.file "$state/config.yaml" \
  --storage.tsdb.path "$state/data" --web.listen-address "$node_ip:9090"
"$here/cluster.sh" exec "$n" curl --silent --fail --retry 20 --retry-all-errors --retry-delay 1 \
  "http://$node_ip:9090/-/ready" >/dev/null ||
  { echo "Prometheus did not start; see $STATE_ROOT/$n/log/prometheus." >&2; exit 1; }
