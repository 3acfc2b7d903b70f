"""A user's job for PySparkTest: JARS SOURCE KAFKA_OPTIONS. It fails unless each row comes once."""

import json
import sys
import time
import urllib.request

from pyspark.sql import SparkSession

jars, source, kafka = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
beside = source.rsplit("/", 1)[0]
quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

# A standalone master and worker in the driver's process, and an executor in its own.
spark = (
    SparkSession.builder.master("local-cluster[1,2,1024]")
    .config("spark.jars", jars)
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.extraJavaOptions", quick_start)
    .config("spark.executor.extraJavaOptions", quick_start)
    .config("spark.sql.shuffle.partitions", "1")
    .getOrCreate()
)


def upload(name, text):
    url = source.replace("seaweedfs://", "http://") + "/" + name
    urllib.request.urlopen(urllib.request.Request(url, text.encode(), method="PUT")).close()


def files(**options):
    return (
        spark.readStream.format("kelpline")
        .option("cloudFiles.format", "json")
        .option("schemaLocation", beside + "/schema")
        .options(**options)
        .load(source)
    )


def wait_for(query, rows):
    deadline = time.time() + 120
    while sum(progress["numInputRows"] for progress in query.recentProgress) < rows:
        assert query.isActive and time.time() < deadline, query.exception() or query.status
        time.sleep(0.1)


# The file system needs no source to have been loaded.
assert spark.read.text(source).inputFiles() == [source + "/first.json"]

direct = (
    files()
    .select("id", "_metadata.file_name")
    .writeStream.option("checkpointLocation", beside + "/checkpoint")
    .start(beside + "/sink", format="parquet")
)
by_topic = (
    files(**kafka)
    .selectExpr("string(id) AS value")
    .writeStream.options(topic="kelpline.files", checkpointLocation="to-kafka", **kafka)
    .start(format="kafka")
)
for query in direct, by_topic:
    wait_for(query, 2)

# Their first scans are over, so only events can bring these. An executor reads the large one.
upload("broken.json", "{{\n" * 5)
upload("large.json", '{"id":3}' + " " * 5_000_000 + "\n")
for query in direct, by_topic:
    wait_for(query, 3)
    query.stop()

rows = sorted(map(tuple, spark.read.schema("id LONG, file_name STRING").parquet(beside + "/sink").collect()))
assert rows == [(1, "first.json"), (2, "first.json"), (3, "large.json")], rows
spark.stop()
