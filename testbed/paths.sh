# Where the testbed keeps its programs and state. Sourced by the scripts beside it.
TESTBED=${TESTBED:-/var/tmp/slipway-testbed}
TOOLS=$TESTBED/tools
PROMETHEUS=$TESTBED/prometheus
METADATA=$TESTBED/metadata
POD_ENV=$TESTBED/pod
TRAINING_ENV=$POD_ENV/envs/training # inside it, and so mounted in every container too
STATE_ROOT=$TESTBED/clusters
