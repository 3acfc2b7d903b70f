# On top of the example: what the schema refuses.
source: /a/local/folder
pipeline: {}
pipelines:
  orders:
    options: {cleanSource: off}
    executors: {memory: 2Gi}
  hidden: {folder: a/../b, table: s3a://lake/hidden}
  half: {folder: half}
