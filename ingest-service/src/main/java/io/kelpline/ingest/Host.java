package io.kelpline.ingest;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.pending.PendingFiles;
import io.kelpline.engine.SharedCapacity;
import io.kelpline.engine.read.TaskCapacity;
import io.kelpline.engine.read.TaskRunner;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.ingest.spark.SparkTasks;
import io.kelpline.ingest.stream.NoticeRouter;
import io.kelpline.ingest.stream.NoticeStream;
import io.kelpline.ingest.stream.Subscription;
import io.kelpline.ingest.stream.TopicPosition;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Publisher;
import io.kelpline.notifier.Topic;
import io.kelpline.tables.storage.DurableLocalFileSystem;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What the pipelines of a process share: Spark's slots, one reader of the topic, and one publisher
 * for their scans. Close it after them.
 */
public final class Host implements AutoCloseable {
  public static final String SPARK_TO_START = "Spark to start";

  /** How many pipelines a host is for. */
  public enum Tenancy {
    /** It reads from where that pipeline left off, and waits when that has no room. */
    ONE,
    /** It reads from the topic's end, and waits for none. Their scans find the rest. */
    MANY
  }

  private final Tenancy tenancy;
  private final Optional<Topic> topic;
  private final ScratchFolder scratch;
  private final Metrics metrics;
  private final TaskRunner tasks;
  private final TaskCapacity slots;
  private final IoCounters scratchIo;
  private final SharedCapacity capacity = new SharedCapacity();
  private final Outages outages = Outages.waitedOut();
  private final CompletableFuture<Void> failed = new CompletableFuture<>();
  private final Workers workers = new Workers(this::fail);
  private final List<Consumer<Notice>> observers = new CopyOnWriteArrayList<>();
  private volatile @Nullable Throwable failure;
  private volatile @Nullable Wait startOfQuery;
  private volatile PendingFiles announcing = PendingFiles.none();
  private @Nullable NoticeRouter router;
  private @Nullable Publisher publisher;
  private boolean closed;

  /** Spark is asked for once, as late as can be, so that it may still be starting. */
  public Host(
      Tenancy tenancy,
      Topic topic,
      Supplier<SparkSession> spark,
      ScratchFolder scratch,
      Metrics metrics) {
    this(
        tenancy,
        Optional.of(topic),
        new SparkTasks(Suppliers.memoize(spark::get)),
        scratch,
        metrics);
  }

  /**
   * For pipelines that run once, which need neither Spark nor a topic.
   *
   * @param topic where to publish what their scans find
   */
  public Host(
      Tenancy tenancy,
      Optional<Topic> topic,
      TaskRunner tasks,
      ScratchFolder scratch,
      Metrics metrics) {
    this.tenancy = tenancy;
    this.topic = topic;
    this.scratch = scratch;
    this.metrics = metrics;
    scratchIo = new IoCounters(metrics, "file", IoCounters.Purpose.INTERMEDIATE);
    this.tasks = tasks;
    slots = tenancy == Tenancy.ONE ? TaskCapacity.forOne(tasks) : TaskCapacity.forMany(tasks);
  }

  /**
   * Reads the topic from now on, though no pipeline may run yet.
   *
   * @param observer hears of gaps, and of notices that are for no pipeline. It may never block
   */
  public void observe(Consumer<Notice> observer) {
    observers.add(observer);
    workers.start(
        "stream",
        () -> {
          var unused =
              read(
                  outages.get("reach Kafka", topic.orElseThrow()::extent),
                  Optional.empty(),
                  List.of());
        });
  }

  /** For a pipeline whose scan is yet to begin, with the position that its ledger has. */
  NoticeRouter subscribe(Subscription subscription, Topic.Extent extent, Optional<String> stored) {
    // An idle table's position is as old as its last commit, and the others would wait for that.
    return read(extent, stored.filter(any -> tenancy == Tenancy.ONE), List.of(subscription));
  }

  private synchronized NoticeRouter read(
      Topic.Extent extent, Optional<String> from, List<Subscription> joining) {
    if (router != null) {
      joining.forEach(router::add);
      return router;
    }
    var first =
        new NoticeRouter(
            TopicPosition.resume(from, extent),
            /* pushesBack= */ tenancy == Tenancy.ONE,
            notice -> observers.forEach(observer -> observer.accept(notice)),
            metrics);
    router = first;
    joining.forEach(first::add);
    // Before any scan, whose large files would take every core.
    var spark = (SparkTasks) tasks;
    spark.setAsideFor(extent.latest().size());
    startOfQuery = Wait.of(SPARK_TO_START, Instant.now());
    var stream =
        new NoticeStream(topic.orElseThrow(), first, spark, outages, scratch.resolve("queries"));
    workers.start("stream", () -> stream.run(() -> startOfQuery = null));
    return first;
  }

  /** Lets each pipeline count its share of the files that a notifier in this process has. */
  public void runsBeside(Notifier notifier) {
    announcing = new PendingFiles(notifier::pending);
  }

  PendingFiles announcing() {
    return announcing;
  }

  Announcer announcer() {
    if (topic.isEmpty()) {
      return Announcer.NONE;
    }
    Publisher shared = publisher();
    return new Announcer() {
      @Override
      public void publish(Notice notice) {
        try {
          shared.publish(notice);
        } catch (KelplineException refused) {
          throw endOfAll(refused);
        }
      }

      @Override
      public void flush() throws IOException {
        try {
          var unused = shared.flush();
        } catch (KelplineException refused) {
          throw endOfAll(refused);
        }
      }
    };
  }

  /** A publisher that Kafka has refused stays so, however often a pipeline starts again. */
  private KelplineException endOfAll(KelplineException refused) {
    fail(refused);
    return refused;
  }

  private synchronized Publisher publisher() {
    if (closed) {
      throw new CancellationException("Stopped during a pipeline's start");
    }
    if (publisher == null) {
      publisher = new Publisher(topic.orElseThrow(), metrics);
    }
    return publisher;
  }

  /** What the process has moved in its scratch folder, brought up to date. */
  @CanIgnoreReturnValue
  IoCounters countScratchIo() {
    scratchIo.add(DurableLocalFileSystem.takeScratchIo());
    return scratchIo;
  }

  Optional<Topic> topic() {
    return topic;
  }

  ScratchFolder scratch() {
    return scratch;
  }

  TaskCapacity slots() {
    return slots;
  }

  SharedCapacity capacity() {
    return capacity;
  }

  private void fail(Throwable cause) {
    failure = cause;
    failed.completeExceptionally(cause);
  }

  /** Fails if the topic can no longer be read or written, which is the end of all pipelines. */
  public <T> CompletableFuture<T> failed() {
    return failed.thenCompose(never -> new CompletableFuture<>());
  }

  @Nullable Throwable failure() {
    return failure;
  }

  /** What keeps the topic from being read now. */
  public List<Wait> waitingFor() {
    List<Wait> ongoing = outages.ongoing();
    return ongoing.isEmpty() ? Stream.ofNullable(startOfQuery).toList() : ongoing;
  }

  @Override
  public void close() {
    try {
      workers.stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      lastPublisher().ifPresent(Publisher::close);
    }
  }

  private synchronized Optional<Publisher> lastPublisher() {
    closed = true;
    return Optional.ofNullable(publisher);
  }
}
