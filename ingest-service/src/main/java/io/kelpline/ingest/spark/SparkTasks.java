package io.kelpline.ingest.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.engine.read.Task;
import io.kelpline.engine.read.TaskCrashedException;
import io.kelpline.engine.read.TaskRunner;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;

/**
 * Runs the engine's tasks on the executors, each as a job with no query to plan, and shares their
 * cores out between those tasks and the query on the topic.
 */
public final class SparkTasks implements TaskRunner {
  /** A class and not a lambda, whose bytecode Spark would parse again for every job. */
  private static final class RunTask
      extends AbstractFunction2<TaskContext, scala.collection.Iterator<byte[]>, byte[]>
      implements Serializable {
    @Override
    public byte[] apply(TaskContext context, scala.collection.Iterator<byte[]> tasks) {
      try {
        Task.Result result = ((Task<?>) unpack(tasks.next())).run();
        TaskMetrics metrics = context.taskMetrics();
        metrics.inputMetrics().incBytesRead(result.input().plus(result.output()).bytesRead());
        metrics.outputMetrics().setBytesWritten(result.output().bytesWritten());
        return Utils.serialize(new Ending(result, null));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (TaskCrashedException e) {
        return Utils.serialize(new Ending(null, e));
      }
    }
  }

  /**
   * Tasks and results travel as bytes, since a session's serializer may be Kryo, which knows no
   * records.
   */
  private static Object unpack(byte[] bytes) {
    return Utils.deserialize(bytes, SparkTasks.class.getClassLoader());
  }

  /** A crash is returned: Spark ends an executor whose task throws for want of memory. */
  private record Ending(Task.@Nullable Result result, @Nullable TaskCrashedException crash)
      implements Serializable {}

  private final Supplier<SparkSession> spark;
  private volatile int queryPartitions;

  public SparkTasks(Supplier<SparkSession> spark) {
    this.spark = spark;
  }

  public SparkSession session() {
    return spark.get();
  }

  /** Keeps cores free for a query on so many partitions. */
  public void setAsideFor(int partitions) {
    queryPartitions = partitions;
  }

  /** For a job beside someone else's query, whose batches should not wait for a large file. */
  public void leaveOneCore() {
    setAsideFor(1);
  }

  /** Whether each partition has a core, as a real-time query needs. Otherwise they share one. */
  public boolean queryHasOwnCores() {
    SparkContext context = session().sparkContext();
    int cores = cores(context);
    int partitions = queryPartitions;
    return partitions <= cores - context.defaultParallelism()
        || (partitions < cores && partitions <= Math.max(1, cores / 4));
  }

  @Override
  public int slots() {
    SparkContext context = session().sparkContext();
    int heldByQuery = queryHasOwnCores() ? queryPartitions : Math.min(1, queryPartitions);
    int free = Math.min(context.defaultParallelism(), cores(context) - heldByQuery);
    // Only a task that waits makes Spark ask for another executor.
    boolean grows = context.conf().getBoolean("spark.dynamicAllocation.enabled", false);
    return Math.max(1, free + (grows ? 1 : 0));
  }

  // Spark's default parallelism is at least 2, whatever the cluster has.
  private static int cores(SparkContext context) {
    return context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile());
  }

  @Override
  @SuppressWarnings("unchecked") // Spark fills the array with what the task returns.
  public <R extends Task.Result> R run(Task<R> task) throws IOException {
    SparkContext context = session().sparkContext();
    RDD<byte[]> one =
        context.parallelize(
            CollectionConverters.asScala(List.of(Utils.serialize(task))).toVector(),
            1,
            ClassTag.apply(byte[].class));
    String tag = UUID.randomUUID().toString();
    context.addJobTag(tag);
    context.setInterruptOnCancel(true);
    Ending ending;
    try {
      ending =
          (Ending)
              unpack(
                  ((byte[][])
                          context.runJob(one, new RunTask(), ClassTag.<byte[]>apply(byte[].class)))
                      [0]);
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      for (Throwable cause : Throwables.getCausalChain(e)) {
        Throwables.throwIfInstanceOf(cause, KelplineException.class);
        Throwables.throwIfInstanceOf(cause, IOException.class);
      }
      if (e instanceof InterruptedException) {
        // Other tables go on, and need its core.
        if (!context.isStopped()) {
          context.cancelJobsWithTag(tag);
        }
        Thread.currentThread().interrupt();
        throw new CancellationException("Stopped during a Spark job");
      }
      if (e instanceof SparkException && e.getCause() == null && !context.isStopped()) {
        // No task threw: its executors were lost, as often as Spark tries a task.
        throw new TaskCrashedException(Outages.describe(e));
      }
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    } finally {
      context.removeJobTag(tag);
    }
    if (ending.crash != null) {
      throw ending.crash;
    }
    return (R) requireNonNull(ending.result);
  }
}
