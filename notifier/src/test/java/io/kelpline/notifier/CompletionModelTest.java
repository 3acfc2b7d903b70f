package io.kelpline.notifier;

import static io.kelpline.core.store.StoredFile.Completeness.PARTIAL;
import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static io.kelpline.core.store.StoredFile.Completeness.UNKNOWN;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class CompletionModelTest {
  private static final Map<String, String> TIMES =
      Map.of("quietPeriod", "3s", "maxQuietWait", "10s");
  private static final int QUIET = 3;
  private static final int MAX_WAIT = 10;

  @Property(seed = "11", tries = 300)
  void announcesExactlyWhatTheModelDoes(
      @ForAll @Size(min = 1, max = 40) List<@IntRange(min = 1, max = 4) Integer> pauses)
      throws IOException {
    var run = new Simulation(TIMES);
    Set<Integer> writes = new HashSet<>();
    int second = 0;
    for (int pause : pauses) {
      run.write("a", UNKNOWN);
      writes.add(second);
      run.pass(pause);
      second += pause;
    }
    run.pass(QUIET);

    List<String> expected = new ArrayList<>();
    int version = 0;
    int lastWrite = -1;
    int waitingSince = -1;
    for (int now = 0; now <= second + QUIET; now++) {
      if (waitingSince >= 0 && now == lastWrite + QUIET) {
        expected.add("%d: version %d growing=false".formatted(now, version));
        waitingSince = -1;
      } else if (waitingSince >= 0 && now == waitingSince + MAX_WAIT) {
        expected.add("%d: version %d growing=true".formatted(now, version));
        waitingSince = now;
      }
      if (writes.contains(now)) {
        version++;
        lastWrite = now;
        waitingSince = waitingSince < 0 ? now : waitingSince;
      }
    }
    assertThat(run.notices)
        .map(Notice.File.class::cast)
        .map(
            notice ->
                "%d: version %d growing=%b"
                    .formatted(
                        notice.publishedAt().getEpochSecond(),
                        notice.file().size(),
                        notice.growing()))
        .isEqualTo(expected);
  }

  @Property(seed = "12", tries = 500)
  void staysRightWhenEventsComeLateTwiceAndOutOfOrder(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    var run = new Simulation(TIMES);
    run.onNotice = notice -> assertTrueOfTheStore(notice, run);
    List<Runnable> underWay = new ArrayList<>();
    Set<String> removed = new HashSet<>();
    for (int step = 0; step < 60; step++) {
      String name = "f" + random.nextInt(3);
      String path = "/in/" + name;
      int action = random.nextInt(10);
      if (action < 4) {
        Completeness completeness = List.of(UNKNOWN, UNKNOWN, PROVEN, PARTIAL).get(action);
        StoredFile file = run.store.write(name, completeness, run.instant());
        underWay.add(() -> run.completion.changed(file, file.changedAt()));
      } else if (action < 6 && run.store.files.containsKey(path)) {
        if (action == 4) {
          StoredFile file = run.store.rename(name, "f" + random.nextInt(3));
          underWay.add(() -> run.completion.changed(file, run.instant()));
        } else {
          run.store.files.remove(path);
        }
        removed.add(path);
        underWay.add(() -> run.completion.removed(path, run.instant()));
      } else if (action < 8) {
        run.pass(random.nextInt(4));
      }
      if (!underWay.isEmpty() && random.nextBoolean()) {
        int next = random.nextInt(underWay.size());
        (random.nextInt(4) == 0 ? underWay.get(next) : underWay.remove(next)).run();
      }
    }
    Collections.shuffle(underWay, random);
    underWay.forEach(Runnable::run);
    run.pass(MAX_WAIT);

    assertThat(run.lookups.all()).isEmpty();
    assertThat(completeFiles(run.notices))
        .containsAll(
            run.store.files.values().stream()
                .filter(file -> file.completeness() != PARTIAL)
                .map(file -> file.path() + "@" + file.version())
                .toList());
    removed.removeAll(run.store.files.keySet());
    assertThat(run.notices)
        .filteredOn(Notice.Deleted.class::isInstance)
        .map(Notice::path)
        .containsAll(removed);
  }

  @Property(seed = "13", tries = 300)
  void eventsAndAScanAgreeOnWhatMarkersComplete(@ForAll long seed) throws IOException {
    var random = new Random(seed);
    var run = new Simulation(Map.of("completion", "marker"));
    List<String> folders = List.of("", "a/", "a/b/", "ab/", "a/_temporary/");
    for (int step = 0; step < 15; step++) {
      String name = random.nextInt(4) == 0 ? "_SUCCESS" : "f" + random.nextInt(2);
      run.write(
          folders.get(random.nextInt(5)) + name,
          List.of(PROVEN, UNKNOWN, PARTIAL).get(random.nextInt(3)));
      run.pass(random.nextInt(2));
    }
    run.pass(0);

    Set<String> current = new HashSet<>();
    Set<String> expected = new HashSet<>();
    for (StoredFile file : run.store.files.values()) {
      current.add(file.path() + "@" + file.version());
      for (String folder : folders) {
        StoredFile marker = run.store.files.get("/in/" + folder + "_SUCCESS");
        if (marker != null
            && file.path().startsWith("/in/" + folder)
            && !marker.modifiedAt().isBefore(file.modifiedAt())
            && !file.path().contains("/_")
            && file.completeness() != PARTIAL) {
          expected.add(file.path() + "@" + file.version());
        }
      }
    }
    assertThat(completeFiles(run.scan())).isEqualTo(expected);
    assertThat(completeFiles(run.notices))
        .filteredOn(current::contains)
        .hasSameElementsAs(expected);
  }

  private static void assertTrueOfTheStore(Notice notice, Simulation run) {
    StoredFile current = run.store.files.get(notice.path());
    if (!(notice instanceof Notice.File announced)) {
      assertThat(current).isNull();
      return;
    }
    StoredFile file = announced.file();
    assertThat(file.completeness()).isNotEqualTo(PARTIAL);
    if (file.completeness() == UNKNOWN) {
      assertThat(current).isEqualTo(file);
      if (!announced.growing()) {
        assertThat(file.changedAt().plusSeconds(QUIET)).isBeforeOrEqualTo(run.instant());
      }
    }
  }

  private static Set<String> completeFiles(List<Notice> notices) {
    return notices.stream()
        .filter(notice -> notice instanceof Notice.File file && !file.growing())
        .map(notice -> notice.path() + "@" + ((Notice.File) notice).file().version())
        .collect(toSet());
  }
}
