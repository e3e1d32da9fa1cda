#!/bin/bash
# Cluster N as one that is rented for bursts: plain Kubernetes, with nothing of Kubeflow's.
#
#   rented.sh N          give it GPUs, and the images to train in
#   rented.sh N CMD…     run CMD so that its tests burst to that cluster
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source "$here/paths.sh"
n=$1

if [ $# -gt 1 ]; then
  SLIPWAY_TEST_REMOTE_KUBECONFIG=$STATE_ROOT/$n/kubeconfig exec "${@:2}"
fi
"$here/cluster.sh" image "$n" testbed.invalid/python:3.9 "$TESTBED/python3.9"
"$here/cluster.sh" image "$n" testbed.invalid/training:1 "$TESTBED/training-image"
"$here/cluster.sh" exec "$n" kubectl patch node node --subresource status --type merge \
  --patch '{"status": {"capacity": {"nvidia.com/gpu": "2"}}}' >/dev/null
