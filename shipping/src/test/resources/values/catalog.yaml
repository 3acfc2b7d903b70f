# On top of the example: a table in a catalog, with its credential from a Secret.
catalog:
  properties:
    uri: http://seaweedfs-s3:8181
    prefix: lake
  secret:
    name: lake
    keys: {s3.secret-access-key: secretKey}
pipelines:
  orders:
    table: iceberg:sales.orders
    checkpoint: seaweedfs://seaweedfs-filer:8888/buckets/checkpoints/orders
