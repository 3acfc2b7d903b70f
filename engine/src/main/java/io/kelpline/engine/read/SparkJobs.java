package io.kelpline.engine.read;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;

/** Runs tasks on the executors, with no query to plan, and adds up their I/O. */
public final class SparkJobs {
  /** One partition's work. It may be run more than once, and only one result is used. */
  interface Task<R extends Counted> extends Serializable {
    R run() throws IOException;
  }

  /** A result that says what was moved to get it. */
  interface Counted extends Serializable {
    IoCount input();

    IoCount output();
  }

  /**
   * What to do with a partition. A class and not a lambda, whose bytecode Spark would parse again
   * for every job.
   */
  public abstract static class PartitionWork<T, R>
      extends AbstractFunction2<TaskContext, scala.collection.Iterator<T>, R>
      implements Serializable {}

  private static final class RunTask<R extends Counted> extends PartitionWork<Task<R>, R> {
    @Override
    public R apply(TaskContext context, scala.collection.Iterator<Task<R>> tasks) {
      try {
        R result = tasks.next().run();
        TaskMetrics metrics = context.taskMetrics();
        metrics.inputMetrics().incBytesRead(result.input().plus(result.output()).bytesRead());
        metrics.outputMetrics().setBytesWritten(result.output().bytesWritten());
        return result;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private final Supplier<SparkSession> spark;
  private final IoCounters input;
  private final IoCounters output;

  public SparkJobs(Supplier<SparkSession> spark, IoCounters input, IoCounters output) {
    this.spark = spark;
    this.input = input;
    this.output = output;
  }

  public SparkSession session() {
    return spark.get();
  }

  int cores() {
    return session().sparkContext().defaultParallelism();
  }

  <R extends Counted> List<R> run(List<? extends Task<R>> tasks) throws IOException {
    if (tasks.isEmpty()) {
      return List.of();
    }
    List<Task<R>> all = new ArrayList<>(tasks);
    RDD<Task<R>> rdd =
        session()
            .sparkContext()
            .parallelize(
                CollectionConverters.asScala(all).toVector(),
                all.size(),
                ClassTag.apply(Task.class));
    List<R> results = run(rdd, new RunTask<>());
    for (R result : results) {
      input.add(result.input());
      output.add(result.output());
    }
    return results;
  }

  /** One result for each partition, in order. An outage on an executor is one here too. */
  @SuppressWarnings("unchecked") // Spark fills the array with what the work returns.
  public static <T, R> List<R> run(RDD<T> rdd, PartitionWork<T, R> work) throws IOException {
    try {
      return Arrays.asList((R[]) rdd.context().runJob(rdd, work, ClassTag.apply(Object.class)));
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      for (Throwable cause : Throwables.getCausalChain(e)) {
        Throwables.throwIfInstanceOf(cause, KelplineException.class);
        Throwables.throwIfInstanceOf(cause, IOException.class);
      }
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
        throw new CancellationException("Stopped during a Spark job");
      }
      if (e instanceof SparkException && e.getCause() == null && !rdd.context().isStopped()) {
        // No task threw: its executors were lost.
        throw new IOException(Outages.describe(e), e);
      }
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }
}
