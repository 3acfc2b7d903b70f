# On top of the example: each fault here has a message of its own.
kafka: ""
sparkSecret: {name: ""}
options:
  exclude: archive
  kafka.sasl.jaas.config: PlainLoginModule required username="${USER}" password="hunter2";
catalog:
  properties: {credential: "id:hunter2"}
  secret: {keys: {token: token}}
volumes:
  - name: data
    persistentVolumeClaim: {claimName: data}
  - name: scratch
    emptyDir: {}
  - name: node
    hostPath: {path: /srv}
volumeMounts:
  - {name: data, mountPath: /data}
  - {name: data, mountPath: /frozen, readOnly: true}
  - {name: scratch, mountPath: /data/scratch}
  - {name: node, mountPath: /node}
pipelines:
  a: {folder: a, table: /tmp/a, checkpoint: relative}
  b: {folder: b, table: s3a://lake/b, checkpoint: /database/b}
  c: {folder: c, table: /data/scratch/c, checkpoint: /data/../tmp/c}
  d: {folder: d, table: /node/d, checkpoint: "/data/${WHERE}"}
  e: {folder: e, table: /frozen/e, checkpoint: "file:///data/e"}
  f: {folder: clicks/eu, table: s3a://lake/b/}
  g:
    folder: g
    table: /data/g
    options: {quietPeriod: 1s, filerJwtWriteSecret: hunter2, SPARK.master: "spark://a:1"}
  h: {folder: i, table: "iceberg:sales.h"}
  a-name-that-is-far-too-long-for-the-name-of-any-service: {folder: h, table: /data/h}
