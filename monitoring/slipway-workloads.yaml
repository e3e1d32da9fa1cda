# Made from source/. Change that, and run: npx vitest run --project local grafana --update
apiVersion: v1
kind: ConfigMap
metadata:
  name: slipway-workloads
  labels:
    grafana_dashboard: '1'
data:
  slipway-workloads.json: |
    {
      "uid": "slipway-workloads",
      "title": "Kubeflow: workloads and use per namespace",
      "tags": ["kubeflow", "slipway"],
      "schemaVersion": 39,
      "graphTooltip": 1,
      "time": { "from": "now-6h", "to": "now" },
      "refresh": "1m",
      "templating": {
        "list": [
          { "name": "datasource", "type": "datasource", "query": "prometheus" },
          {
            "name": "namespace",
            "type": "query",
            "datasource": { "type": "prometheus", "uid": "${datasource}" },
            "query": "label_values(container_memory_working_set_bytes{container!=\"\"}, namespace)",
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
          "title": "CPU",
          "description": "Cores. Use is from cAdvisor, requests and quota from kube-state-metrics.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 0, "y": 0, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}} used",
              "expr": "sum by (namespace) (max by (namespace, pod, container, id) (rate(container_cpu_usage_seconds_total{namespace=~\"$namespace\", container!=\"\", container!=\"POD\"}[$__rate_interval])))"
            },
            {
              "refId": "B",
              "legendFormat": "{{namespace}} requested",
              "expr": "sum by (namespace) (max by (namespace, pod, container) (kube_pod_container_resource_requests{namespace=~\"$namespace\", resource=\"cpu\"}) and on (namespace, pod) kube_pod_status_phase{namespace=~\"$namespace\", phase=~\"Pending|Running\"} == 1)"
            },
            {
              "refId": "C",
              "legendFormat": "{{namespace}} quota",
              "expr": "min by (namespace) (kube_resourcequota{namespace=~\"$namespace\", type=\"hard\", resource=~\"(requests.)?cpu\"})"
            }
          ]
        },
        {
          "id": 2,
          "type": "timeseries",
          "title": "Memory",
          "description": "The working set from cAdvisor, requests and quota from kube-state-metrics.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 8, "y": 0, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "bytes", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}} used",
              "expr": "sum by (namespace) (max by (namespace, pod, container) (last_over_time(container_memory_working_set_bytes{namespace=~\"$namespace\", container!=\"\", container!=\"POD\"}[$__rate_interval])))"
            },
            {
              "refId": "B",
              "legendFormat": "{{namespace}} requested",
              "expr": "sum by (namespace) (max by (namespace, pod, container) (kube_pod_container_resource_requests{namespace=~\"$namespace\", resource=\"memory\"}) and on (namespace, pod) kube_pod_status_phase{namespace=~\"$namespace\", phase=~\"Pending|Running\"} == 1)"
            },
            {
              "refId": "C",
              "legendFormat": "{{namespace}} quota",
              "expr": "min by (namespace) (kube_resourcequota{namespace=~\"$namespace\", type=\"hard\", resource=~\"(requests.)?memory\"})"
            }
          ]
        },
        {
          "id": 3,
          "type": "timeseries",
          "title": "Share of quota taken",
          "description": "As kubectl describe quota has it.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 16, "y": 0, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "percentunit", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}} {{resource}}",
              "expr": "max by (namespace, resource) (max by (namespace, resourcequota, resource) (kube_resourcequota{namespace=~\"$namespace\", type=\"used\"}) / (max by (namespace, resourcequota, resource) (kube_resourcequota{namespace=~\"$namespace\", type=\"hard\"}) > 0))"
            }
          ]
        },
        {
          "id": 4,
          "type": "timeseries",
          "title": "GPUs",
          "description": "Whole NVIDIA GPUs. MIG slices and other makes are under \"Share of quota taken\".",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 0, "y": 8, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}} requested",
              "expr": "sum by (namespace) (max by (namespace, pod, container) (kube_pod_container_resource_requests{namespace=~\"$namespace\", resource=\"nvidia_com_gpu\"}) and on (namespace, pod) kube_pod_status_phase{namespace=~\"$namespace\", phase=~\"Pending|Running\"} == 1)"
            },
            {
              "refId": "B",
              "legendFormat": "{{namespace}} quota",
              "expr": "min by (namespace) (kube_resourcequota{namespace=~\"$namespace\", type=\"hard\", resource=\"requests.nvidia.com/gpu\"})"
            }
          ]
        },
        {
          "id": 5,
          "type": "timeseries",
          "title": "GPU utilisation",
          "description": "The mean of the GPUs and MIG slices that pods hold, from DCGM.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 8, "y": 8, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "percentunit", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}}",
              "expr": "avg by (namespace) (max by (namespace, UUID, uuid, GPU_I_ID) (max by (namespace, pod, modelName, GPU_I_PROFILE, UUID, uuid, GPU_I_ID) ((DCGM_FI_DEV_GPU_UTIL{namespace=~\"$namespace\", pod!=\"\", exported_namespace=\"\", pod_namespace=\"\", GPU_I_ID=\"\"} unless on (namespace, pod, job, instance) up{namespace=~\"$namespace\"}) or label_replace(label_replace(max without (namespace, pod) (DCGM_FI_DEV_GPU_UTIL{exported_namespace=~\"$namespace\", exported_pod!=\"\", GPU_I_ID=\"\"}), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\") or label_replace(DCGM_FI_DEV_GPU_UTIL{exported_namespace=~\"$namespace\", pod!=\"\", exported_pod=\"\", GPU_I_ID=\"\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\") or label_replace(label_replace(max without (namespace, pod) (DCGM_FI_DEV_GPU_UTIL{pod_namespace=~\"$namespace\", pod_name!=\"\", GPU_I_ID=\"\"}), \"namespace\", \"$1\", \"pod_namespace\", \"(.+)\"), \"pod\", \"$1\", \"pod_name\", \"(.+)\")) / 100 or max by (namespace, pod, modelName, GPU_I_PROFILE, UUID, uuid, GPU_I_ID) ((DCGM_FI_PROF_GR_ENGINE_ACTIVE{namespace=~\"$namespace\", pod!=\"\", exported_namespace=\"\", pod_namespace=\"\"} unless on (namespace, pod, job, instance) up{namespace=~\"$namespace\"}) or label_replace(label_replace(max without (namespace, pod) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{exported_namespace=~\"$namespace\", exported_pod!=\"\"}), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\") or label_replace(DCGM_FI_PROF_GR_ENGINE_ACTIVE{exported_namespace=~\"$namespace\", pod!=\"\", exported_pod=\"\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\") or label_replace(label_replace(max without (namespace, pod) (DCGM_FI_PROF_GR_ENGINE_ACTIVE{pod_namespace=~\"$namespace\", pod_name!=\"\"}), \"namespace\", \"$1\", \"pod_namespace\", \"(.+)\"), \"pod\", \"$1\", \"pod_name\", \"(.+)\"))))"
            }
          ]
        },
        {
          "id": 6,
          "type": "timeseries",
          "title": "GPU memory",
          "description": "In use, from DCGM.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 16, "y": 8, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "bytes", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}}",
              "expr": "sum by (namespace) (max by (namespace, UUID, uuid, GPU_I_ID) (max by (namespace, pod, modelName, GPU_I_PROFILE, UUID, uuid, GPU_I_ID) ((DCGM_FI_DEV_FB_USED{namespace=~\"$namespace\", pod!=\"\", exported_namespace=\"\", pod_namespace=\"\"} unless on (namespace, pod, job, instance) up{namespace=~\"$namespace\"}) or label_replace(label_replace(max without (namespace, pod) (DCGM_FI_DEV_FB_USED{exported_namespace=~\"$namespace\", exported_pod!=\"\"}), \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\"), \"pod\", \"$1\", \"exported_pod\", \"(.+)\") or label_replace(DCGM_FI_DEV_FB_USED{exported_namespace=~\"$namespace\", pod!=\"\", exported_pod=\"\"}, \"namespace\", \"$1\", \"exported_namespace\", \"(.+)\") or label_replace(label_replace(max without (namespace, pod) (DCGM_FI_DEV_FB_USED{pod_namespace=~\"$namespace\", pod_name!=\"\"}), \"namespace\", \"$1\", \"pod_namespace\", \"(.+)\"), \"pod\", \"$1\", \"pod_name\", \"(.+)\")) * 1048576))"
            }
          ]
        },
        {
          "id": 7,
          "type": "timeseries",
          "title": "Pods",
          "description": "By phase, from kube-state-metrics.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 0, "y": 16, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}} {{phase}}",
              "expr": "count by (namespace, phase) (max by (namespace, pod, phase) (kube_pod_status_phase{namespace=~\"$namespace\"} == 1))"
            }
          ]
        },
        {
          "id": 8,
          "type": "timeseries",
          "title": "Jobs",
          "description": "The batch Jobs that still exist, from kube-state-metrics.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 8, "y": 16, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{namespace}} running",
              "expr": "sum by (namespace) (max by (namespace, job_name) (kube_job_status_active{namespace=~\"$namespace\"} > bool 0))"
            },
            {
              "refId": "B",
              "legendFormat": "{{namespace}} completed",
              "expr": "sum by (namespace) (max by (namespace, job_name) (kube_job_complete{namespace=~\"$namespace\", condition=\"true\"}))"
            },
            {
              "refId": "C",
              "legendFormat": "{{namespace}} failed",
              "expr": "sum by (namespace) (max by (namespace, job_name) (kube_job_failed{namespace=~\"$namespace\", condition=\"true\"}))"
            }
          ]
        },
        {
          "id": 9,
          "type": "timeseries",
          "title": "Training jobs",
          "description": "Since the Training Operator started.",
          "datasource": { "type": "prometheus", "uid": "${datasource}" },
          "gridPos": { "x": 16, "y": 16, "w": 8, "h": 8 },
          "fieldConfig": { "defaults": { "unit": "short", "min": 0 }, "overrides": [] },
          "targets": [
            {
              "refId": "A",
              "legendFormat": "{{job_namespace}} created",
              "expr": "sum by (job_namespace) (max by (job_namespace, framework) (training_operator_jobs_created_total{job_namespace=~\"$namespace\"}))"
            },
            {
              "refId": "B",
              "legendFormat": "{{job_namespace}} successful",
              "expr": "sum by (job_namespace) (max by (job_namespace, framework) (training_operator_jobs_successful_total{job_namespace=~\"$namespace\"}))"
            },
            {
              "refId": "C",
              "legendFormat": "{{job_namespace}} failed",
              "expr": "sum by (job_namespace) (max by (job_namespace, framework) (training_operator_jobs_failed_total{job_namespace=~\"$namespace\"}))"
            }
          ]
        }
      ]
    }
