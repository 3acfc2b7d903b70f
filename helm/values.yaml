# docs/kubernetes.md explains these, and ci/example-values.yaml is a whole example.

# The folder that the notifier watches, as seaweedfs://host:8888/path. Required.
source: ""
# Kafka's host:port, or several with commas. Required.
kafka: ""
topic: kelpline.files

# By name. Each has a `folder` within `source`, a `table`, and perhaps a `checkpoint` and any key of
# pipelineDefaults. At least one is required.
pipelines: {}

# Runs all pipelines in one driver, with pipelineDefaults' resources and executors, in place of one each.
onePod: false

# Kelpline's options for every process. Quote each value. ${NAME} is an environment variable.
options: {}

# For every pod, in Kubernetes' own form: secrets, certificates and shared disks.
env: []
envFrom: []
volumes: []
volumeMounts: []

# The Secret and key that hold the token for the dashboard's file names.
httpToken:
  name: ""
  key: httpToken

# The Secret and key with which drivers and executors know each other. Required for executor pods.
sparkSecret:
  name: ""
  key: sparkSecret

# The Iceberg REST catalog of the tables that are named iceberg:NAMESPACE.NAME.
catalog:
  # By Iceberg's own names, such as uri and s3.endpoint. Quote each value.
  properties: {}
  # The Secret with its credentials, and for each such property the key that holds it.
  secret:
    name: ""
    keys: {}

image:
  repository: kelpline
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

logFormat: json

notifier:
  options: {}
  resources:
    requests: {cpu: 100m, memory: 384Mi}
    limits: {memory: 384Mi}

pipelineDefaults:
  # Stops the driver, and keeps its objects.
  suspended: false
  options: {}
  # The driver's. Half of the memory limit is heap. Its disk holds a copy of the ledger.
  resources:
    requests: {cpu: "1", memory: 3Gi, ephemeral-storage: 2Gi}
    limits: {memory: 3Gi}
  executors:
    # 0 runs the tasks in the driver.
    pods: 0
    # Tasks at once, in each pod or in the driver. With pods, one of all their cores reads the topic.
    cores: 2
    # Each pod's heap, and what it may use beyond that.
    memory: 2g
    memoryOverhead: 1g
  # Added to the lists above, for the driver and its executors.
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []

# Where drivers ask for executor pods.
apiServer: https://kubernetes.default.svc

serviceAccountAnnotations: {}
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  # Otherwise each start would walk through every file of a table on a volume.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# These two need the Prometheus Operator's resource types.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
