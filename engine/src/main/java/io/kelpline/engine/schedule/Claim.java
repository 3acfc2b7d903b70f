package io.kelpline.engine.schedule;

import io.kelpline.core.notice.Notice;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.identity.VersionChoice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The notices of one path that are decided together. Only the scheduler's thread changes it. */
final class Claim {
  /** What may be merged into one claim. */
  record Subject(String path, Occasion occasion, boolean isDeletion) {
    static Subject of(Arrival arrival) {
      Notice notice = arrival.notice();
      return new Subject(notice.path(), arrival.occasion(), notice instanceof Notice.Deleted);
    }
  }

  private final Subject subject;
  private final List<Arrival> arrivals = new ArrayList<>(1);
  private final Map<String, Notice.File> byVersion = new LinkedHashMap<>(2);
  private final AtomicInteger timesPutOff = new AtomicInteger();
  private boolean ofFirstBatch;

  Claim(Subject subject) {
    this.subject = subject;
  }

  Subject subject() {
    return subject;
  }

  String path() {
    return subject.path();
  }

  /** Says whether it brings a version that the claim lacked. */
  boolean add(Arrival arrival) {
    arrivals.add(arrival);
    int before = byVersion.size();
    if (arrival.notice() instanceof Notice.File file) {
      byVersion.merge(file.file().version(), file, VersionChoice::better);
    }
    return byVersion.size() > before;
  }

  List<Arrival> arrivals() {
    return arrivals;
  }

  /** One for each version. */
  Collection<Notice.File> notices() {
    return byVersion.values();
  }

  boolean hasVersion(String version) {
    return byVersion.containsKey(version);
  }

  int timesPutOff() {
    return timesPutOff.get();
  }

  void putOff() {
    timesPutOff.incrementAndGet();
    arrivals.forEach(Arrival::tried);
  }

  /** Whether it came before the table had rows, and so has a say in the table's columns. */
  boolean isOfFirstBatch() {
    return ofFirstBatch;
  }

  void joinFirstBatch() {
    ofFirstBatch = true;
  }
}
