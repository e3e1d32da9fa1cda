#!/bin/bash
# Makes cluster N look like Kubeflow to a user: its CRDs and roles, an S3 store at the address that
# Pipelines uses, a Prometheus, and images to run in. There are no Kubeflow controllers.
#
#   kubeflow.sh N UPSTREAM WHEEL     UPSTREAM holds crds/ and rbac/; see README.md
set -euo pipefail
here=$(dirname "$(realpath "$0")")
source "$here/paths.sh"
n=$1 upstream=$2 wheel=$3
node_ip=10.$((80 + n)).0.1
cluster() { "$here/cluster.sh" "$1" "$n" "${@:2}"; }

if [ ! -d "$upstream/crds" ]; then
  echo "Kubeflow's CRDs and roles are not in $upstream; see testbed/README.md." >&2
  exit 1
fi

cluster start MINIO_ROOT_USER=testbed MINIO_ROOT_PASSWORD=testbed-secret MINIO_UPDATE=off \
  MINIO_BROWSER=off minio server --address "$node_ip:9000" "$STATE_ROOT/$n/s3"

cluster exec kubectl apply --server-side -f "$upstream/crds" -f "$upstream/rbac" >/dev/null
cluster exec kubectl apply -f - >/dev/null <<YAML
{apiVersion: v1, kind: Namespace, metadata: {name: kubeflow}}
---
apiVersion: v1
kind: Service
metadata: {name: seaweedfs, namespace: kubeflow}
spec: {ports: [{port: 9000}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: seaweedfs, namespace: kubeflow, labels: {kubernetes.io/service-name: seaweedfs}}
addressType: IPv4
endpoints: [{addresses: [$node_ip]}]
ports: [{name: "", port: 9000}]
YAML
cluster exec kubectl patch node node --subresource status --type merge \
  --patch '{"status": {"capacity": {"nvidia.com/gpu": "2"}}}' >/dev/null

"$here/prometheus.sh" "$n"

notebook=$TESTBED/notebook
"$notebook/opt/bin/pip" install --quiet --no-deps --force-reinstall "$wheel"
cp --update "$(realpath "$(command -v node)")" "$notebook/opt/bin/node"
cluster image testbed.invalid/notebook:1 "$notebook"
cluster image testbed.invalid/python:3.9 "$TESTBED/python3.9"
cluster image testbed.invalid/training:1 "$TESTBED/training-image"

for bucket in mlpipeline runs; do
  cluster exec curl --silent --show-error --fail --retry 20 --retry-all-errors --retry-delay 1 \
    --aws-sigv4 aws:amz:us-east-1:s3 --user testbed:testbed-secret --request PUT \
    --header "x-amz-content-sha256: UNSIGNED-PAYLOAD" "http://$node_ip:9000/$bucket"
done
