package io.kelpline.crash;

/** A point in a query's batch, as its checkpoint and its sink show it from outside. */
enum Moment {
  IN_A_BATCH("in a batch"),
  AFTER_PARQUET("between the Parquet sink's commit and Spark's"),
  AFTER_DELTA("between the Delta sink's commit and Spark's");

  final String words;

  Moment(String words) {
    this.words = words;
  }

  boolean hasCome(Query parquet, Query delta) {
    return switch (this) {
      case IN_A_BATCH -> parquet.openBatch().filter(batch -> !parquet.sinkHas(batch)).isPresent();
      case AFTER_PARQUET -> parquet.openBatch().filter(parquet::sinkHas).isPresent();
      case AFTER_DELTA -> delta.openBatch().filter(delta::sinkHas).isPresent();
    };
  }
}
