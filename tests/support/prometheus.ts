import { NODE_ADDRESS } from './cluster';

/** What testbed/prometheus.sh starts. It scrapes the kubelet's cAdvisor. */
export const PROMETHEUS_URL = `http://${NODE_ADDRESS}:9090`;
