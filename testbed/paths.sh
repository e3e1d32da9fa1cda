# Where the testbed keeps its programs and state. Sourced by the scripts beside it.
TESTBED=${TESTBED:-/var/tmp/slipway-testbed}
TOOLS=$TESTBED/tools
POD_ENV=$TESTBED/pod
STATE_ROOT=$TESTBED/clusters
