# On top of the example with one pod: executor pods, defaults, and text that YAML could mangle.
sparkSecret: {name: kelpline}
options:
  filerJwtReadSecret: ${JWT_READ}
  Compression: gzip
pipelineDefaults:
  executors: {pods: 3}
  options: {maxFilesPerTrigger: "7"}
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: data}
  volumeMounts:
    - {name: data, mountPath: /data}
pipelines:
  "007":
    folder: "på vei/#1: $(id) {{ .Release.Name }}/"
    table: /data/it's here
    checkpoint: s3a://state/seven
    suspended: true
    options:
      compression: none
      cleanSource: "off"
      sep: "\t"
      nullValue: "<no value> \" \\ $${HOME}\n---\ntable: /tmp"
  a-name-that-is-far-too-long-for-the-name-of-any-service: {folder: long, table: /data/long}
