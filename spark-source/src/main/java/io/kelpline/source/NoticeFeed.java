package io.kelpline.source;

import com.codahale.metrics.Counter;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.Engine;
import io.kelpline.engine.Intake;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.schedule.Workers;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.stream.NoticePoller;
import io.kelpline.ingest.stream.NoticeRouter;
import io.kelpline.ingest.stream.Subscription;
import io.kelpline.ingest.stream.TopicPosition;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Outlet;
import io.kelpline.notifier.Topic;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** Brings a source's engine its notices: from a notifier's topic, or from a notifier of its own. */
final class NoticeFeed implements AutoCloseable {
  private static final Duration FOR_THE_FIRST_EVENTS = Duration.ofSeconds(30);

  private final TaskResources resources;
  private final Workers workers;
  private final Outages outages;
  private final Metrics metrics;
  private volatile Runnable end = () -> {};

  NoticeFeed(TaskResources resources, Workers workers, Outages outages, Metrics metrics) {
    this.resources = resources;
    this.workers = workers;
    this.outages = outages;
    this.metrics = metrics;
  }

  /** A scan that begins after this has returned misses nothing. It closes the topic. */
  void start(
      Optional<Topic> topic, Engine engine, Committer committer, Consumer<Throwable> onFatal) {
    if (topic.isPresent()) {
      read(topic.get(), engine, committer);
    } else {
      follow(engine, onFatal);
    }
  }

  private void read(Topic topic, Engine engine, Committer committer) {
    end = topic::close;
    Topic.Extent extent = outages.get("reach Kafka", topic::extent);
    TopicPosition start =
        TopicPosition.resume(committer.ledger().setting(Settings.TOPIC_POSITION), extent);
    var router = new NoticeRouter(start, /* pushesBack= */ true, notice -> {}, metrics);
    var subscription = new Subscription(resources.spec(), engine, extent, metrics);
    router.add(subscription);
    committer.follow(Settings.TOPIC_POSITION, () -> router.positionOf(subscription).stored());
    workers.start("stream", new NoticePoller(topic, router, outages)::run);
  }

  private void follow(Engine engine, Consumer<Throwable> onFatal) {
    PipelineSpec spec = resources.spec();
    var intake = new Intake(spec, engine, new Counter());
    Outlet outlet =
        notice -> {
          if (notice instanceof Notice.Gap) {
            intake.askForScan();
          } else if (intake.wants(notice) && !intake.offer(notice, settled -> {})) {
            intake.leaveToScan(notice);
          }
        };
    var notifier = new Notifier(resources.store(), outlet, spec.filter(), spec.options(), metrics);
    end = notifier::close;
    notifier.start(onFatal);
    // If it takes longer, its first gap asks for another scan.
    var unused = notifier.awaitSubscribed(FOR_THE_FIRST_EVENTS);
  }

  /** After the workers have stopped. */
  @Override
  public void close() {
    end.run();
  }
}
