package io.kelpline.simulation.world;

import io.kelpline.core.notice.Notice;
import io.kelpline.core.notice.NoticeJson;
import io.kelpline.notifier.Message;
import io.kelpline.notifier.Topic;
import io.kelpline.notifier.TopicLog;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A topic with one partition, and the notifier's cursor. */
public final class Broker implements TopicLog {
  private final World world;
  private final List<Message> messages = new ArrayList<>();
  private int topicId;
  private Optional<Instant> cursor = Optional.empty();
  private Instant downUntil = Instant.MIN;

  Broker(World world) {
    this.world = world;
  }

  private Optional<Fault> call(Action action, String subject) throws IOException {
    Optional<Fault> fault = world.step(action, subject);
    if (fault.equals(Optional.of(Fault.BROKER_DOWN))) {
      downUntil = Instant.now().plus(world.upTo(8_000));
    } else if (fault.equals(Optional.of(Fault.TOPIC_DELETED))) {
      topicId++;
      messages.clear();
      cursor = Optional.empty();
    }
    if (Instant.now().isBefore(downUntil)) {
      throw new IOException("the broker is down");
    }
    return fault;
  }

  public void publish(Notice notice) throws IOException {
    String subject = notice.getClass().getSimpleName() + " " + notice.path();
    Fault fault = call(Action.ANNOUNCE, subject).orElse(null);
    if (fault == Fault.NOTICE_LATE || fault == Fault.NOTICE_REPEATED) {
      world.later(world.upTo(world.random().nextBoolean() ? 1_000 : 30_000), () -> append(notice));
    }
    if (fault != Fault.NOTICE_LATE && fault != Fault.NOTICE_LOST) {
      append(notice);
    }
  }

  private synchronized void append(Notice notice) {
    messages.add(Message.of(0, messages.size(), NoticeJson.write(notice)));
    notifyAll();
  }

  public Optional<Instant> cursor() throws IOException {
    var unused = call(Action.ASK_BROKER, "read the cursor");
    return cursor;
  }

  public void saveCursor(Instant resumeAt) throws IOException {
    var unused = call(Action.ASK_BROKER, "save the cursor");
    cursor = Optional.of(resumeAt);
  }

  @Override
  public String name() {
    return "simulated";
  }

  @Override
  public Topic.Extent extent() throws IOException {
    var unused = call(Action.ASK_BROKER, "extent");
    return new Topic.Extent("topic-" + topicId, Map.of(0, 0L), Map.of(0, (long) messages.size()));
  }

  @Override
  public Reader readFrom(Map<Integer, Long> offsets) {
    return new Reader() {
      private int next = Math.toIntExact(offsets.getOrDefault(0, 0L));

      @Override
      public List<Message> poll(Duration patience) throws IOException {
        awaitMessage(next, patience);
        var unused = call(Action.ASK_BROKER, "poll");
        if (next > messages.size()) {
          throw new IOException("the topic no longer has the offset");
        }
        List<Message> fetched = List.copyOf(messages.subList(next, messages.size()));
        next = messages.size();
        return fetched;
      }

      @Override
      public void close() {}
    };
  }

  @SuppressWarnings("WaitNotInLoop") // A poll may return nothing.
  private synchronized void awaitMessage(int offset, Duration patience) throws IOException {
    try {
      if (offset == messages.size()) {
        wait(patience.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped while waiting for a notice");
    }
  }
}
