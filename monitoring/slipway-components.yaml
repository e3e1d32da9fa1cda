# Made from source/. Change that, and run: npx vitest run --project local grafana --update
apiVersion: v1
kind: ConfigMap
metadata:
  name: slipway-components
  labels:
    grafana_dashboard: '1'
data:
  slipway-components.json: |
    {
      "uid": "slipway-components",
      "title": "Kubeflow: components and operators",
      "tags": ["kubeflow", "slipway"],
      "schemaVersion": 39,
      "graphTooltip": 1,
      "time": { "from": "now-6h", "to": "now" },
      "refresh": "1m",
      "templating": {
        "list": [
          { "name": "datasource", "type": "datasource", "query": "prometheus" },
          {
            "name": "deployments",
            "type": "textbox",
            "query": "ml-pipeline|ml-pipeline-persistenceagent|ml-pipeline-scheduledworkflow|workflow-controller|notebook-controller-deployment|training-operator|kubeflow-trainer-controller-manager|jobset-controller-manager|katib-controller|katib-db-manager|kserve-controller-manager|kueue-controller-manager",
            "current": {
              "text": "ml-pipeline|ml-pipeline-persistenceagent|ml-pipeline-scheduledworkflow|workflow-controller|notebook-controller-deployment|training-operator|kubeflow-trainer-controller-manager|jobset-controller-manager|katib-controller|katib-db-manager|kserve-controller-manager|kueue-controller-manager",
              "value": "ml-pipeline|ml-pipeline-persistenceagent|ml-pipeline-scheduledworkflow|workflow-controller|notebook-controller-deployment|training-operator|kubeflow-trainer-controller-manager|jobset-controller-manager|katib-controller|katib-db-manager|kserve-controller-manager|kueue-controller-manager"
            }
          },
          {
            "name": "namespace",
            "type": "query",
            "datasource": { "type": "prometheus", "uid": "${datasource}" },
            "query": "label_values(container_memory_working_set_bytes{pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"}, namespace)",
            "refresh": 2,
            "sort": 1,
            "multi": true,
            "includeAll": true,
            "allValue": ".+",
            "current": { "text": "All", "value": "$__all" }
          }
        ]
      },
      "panels": [
        {
          "id": 1,
          "type": "timeseries",
          "title": "Available replicas",
          "description": "From kube-state-metrics. A component that is not installed has no line.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 0, "y": 0, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{deployment}}",
              "expr": "sum by (deployment) (max by (namespace, deployment) (kube_deployment_status_replicas_available{namespace=~\"$namespace\", deployment=~\"${deployments}\"}))"
            }
          ]
        },
        {
          "id": 2,
          "type": "timeseries",
          "title": "Up",
          "description": "Pods whose own metrics Prometheus could scrape.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 8, "y": 0, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{deployment}}",
              "expr": "sum by (deployment) (label_replace(max by (namespace, pod) (up{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"}), \"deployment\", \"$1\", \"pod\", \"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"))"
            }
          ]
        },
        {
          "id": 3,
          "type": "timeseries",
          "title": "Restarts in the last hour",
          "description": "From kube-state-metrics.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 16, "y": 0, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{deployment}}",
              "expr": "sum by (deployment) (label_replace(max by (namespace, pod, container) (round(increase(kube_pod_container_status_restarts_total{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"}[1h]))), \"deployment\", \"$1\", \"pod\", \"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"))"
            }
          ]
        },
        {
          "id": 4,
          "type": "timeseries",
          "title": "CPU",
          "description": "Cores, from cAdvisor.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 0, "y": 8, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{deployment}}",
              "expr": "sum by (deployment) (label_replace(max by (namespace, pod, container, id) (rate(container_cpu_usage_seconds_total{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\", container!=\"\", container!=\"POD\"}[$__rate_interval])), \"deployment\", \"$1\", \"pod\", \"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"))"
            }
          ]
        },
        {
          "id": 5,
          "type": "timeseries",
          "title": "Memory",
          "description": "The working set, from cAdvisor.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 8, "y": 8, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "bytes", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{deployment}}",
              "expr": "sum by (deployment) (label_replace(max by (namespace, pod, container) (last_over_time(container_memory_working_set_bytes{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\", container!=\"\", container!=\"POD\"}[$__rate_interval])), \"deployment\", \"$1\", \"pod\", \"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"))"
            }
          ]
        },
        {
          "id": 6,
          "type": "timeseries",
          "title": "Reconcile errors per minute",
          "description": "Of the operators that are built on controller-runtime.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 16, "y": 8, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{controller}}",
              "expr": "60 * sum by (controller) (max by (namespace, pod, controller) (rate(controller_runtime_reconcile_errors_total{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"}[$__rate_interval])))"
            }
          ]
        },
        {
          "id": 7,
          "type": "timeseries",
          "title": "Work queues",
          "description": "Objects that wait for their controller. A line that keeps rising is a backlog.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 0, "y": 16, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{name}}",
              "expr": "max by (name) (workqueue_depth{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"})"
            },
            {
              "refId": "B",
              "legendFormat": "Argo {{queue_name}}",
              "expr": "max by (queue_name) (argo_workflows_queue_depth_gauge{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"} or argo_workflows_queue_depth_count{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"})"
            }
          ]
        },
        {
          "id": 8,
          "type": "timeseries",
          "title": "Pipelines",
          "description": "Argo's Workflows by phase, and requests to Pipelines for a new run.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 8, "y": 16, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{phase}}{{status}}",
              "expr": "max by (phase, status) (argo_workflows_gauge{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"} or argo_workflows_count{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"})"
            },
            {
              "refId": "B",
              "legendFormat": "runs requested in the last hour",
              "expr": "sum(max by (namespace, pod) (round(increase(run_server_create_requests{namespace=~\"$namespace\", pod=~\"(${deployments})-[a-z0-9]+-[a-z0-9]{5}\"}[1h]))))"
            }
          ]
        },
        {
          "id": 9,
          "type": "timeseries",
          "title": "Training jobs",
          "description": "Of all namespaces, since the Training Operator started.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 16, "y": 16, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{framework}} created",
              "expr": "sum by (framework) (max by (job_namespace, framework) (training_operator_jobs_created_total{job_namespace=~\".+\"}))"
            },
            {
              "refId": "B",
              "legendFormat": "{{framework}} successful",
              "expr": "sum by (framework) (max by (job_namespace, framework) (training_operator_jobs_successful_total{job_namespace=~\".+\"}))"
            },
            {
              "refId": "C",
              "legendFormat": "{{framework}} failed",
              "expr": "sum by (framework) (max by (job_namespace, framework) (training_operator_jobs_failed_total{job_namespace=~\".+\"}))"
            }
          ]
        },
        {
          "id": 10,
          "type": "timeseries",
          "title": "Notebooks",
          "description": "Of all namespaces. Failures count since the controller started.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 0, "y": 24, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "running",
              "expr": "sum (max by (namespace, exported_namespace) (notebook_running))"
            },
            {
              "refId": "B",
              "legendFormat": "failed to be created",
              "expr": "sum (max by (namespace, exported_namespace) (notebook_create_failed_total))"
            }
          ]
        },
        {
          "id": 11,
          "type": "timeseries",
          "title": "Katib trials",
          "description": "Of all namespaces, by status.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 8, "y": 24, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{status}}",
              "expr": "sum by (status) (max by (namespace, exported_namespace, status) (katib_trials_current))"
            }
          ]
        },
        {
          "id": 12,
          "type": "timeseries",
          "title": "Kueue workloads",
          "description": "By ClusterQueue.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 16, "y": 24, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{cluster_queue}} pending",
              "expr": "sum by (cluster_queue) (max by (cluster_queue, status) (kueue_pending_workloads))"
            },
            {
              "refId": "B",
              "legendFormat": "{{cluster_queue}} admitted",
              "expr": "max by (cluster_queue) (kueue_admitted_active_workloads)"
            }
          ]
        }
      ]
    }
