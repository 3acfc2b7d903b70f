# On top of the example with one pod: each fault here has a message of its own.
options: {tablePerFolder: "false"}
pipelineDefaults:
  executors: {pods: 1}
  options: {spark.master: "spark://a:1"}
pipelines:
  orders:
    resources: {limits: {memory: 8Gi}}
    options: {Kafka.client.id: orders, filerGrpcPort: "1"}
  inside: {folder: inside, table: "seaweedfs://seaweedfs-filer:8888/buckets/lake/exports/inside"}
  beside: {folder: beside, table: "seaweedfs://seaweedfs-filer:8888/buckets/lake/exports-2"}
