# On top of the example: all that is optional, and text that YAML, Helm or a shell could mangle.
options:
  filerJwtReadSecret: ${JWT_READ}
  filerGrpcCa: /certificates/ca.pem
  Compression: gzip
env:
  - name: JWT_READ
    valueFrom: {secretKeyRef: {name: filer, key: read}}
volumes:
  - name: certificates
    secret: {secretName: filer-tls}
volumeMounts:
  - {name: certificates, mountPath: /certificates}
nodeSelector: {pool: data}
podLabels: {team: "007", app.kubernetes.io/component: mine}
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
pipelineDefaults:
  executors: {pods: 3}
pipelines:
  orders:
    executors: {pods: 0}
  clicks:
    options:
      completion: marker, day=1/live=auto
  "7":
    folder: "på vei/#1: $(id) {{ .Release.Name }}/"
    table: /data/it's here
    checkpoint: s3a://state/seven
    suspended: true
    volumes:
      - name: data
        persistentVolumeClaim: {claimName: data}
    volumeMounts:
      - {name: data, mountPath: /data}
    options:
      compression: none
      cleanSource: "off"
      maxFilesPerTrigger: "1000000"
      sep: "\t"
      nullValue: "<no value> \" \\ $${HOME}\n---\ntable: /tmp"
