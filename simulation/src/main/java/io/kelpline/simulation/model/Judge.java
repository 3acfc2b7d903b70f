package io.kelpline.simulation.model;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.kelpline.simulation.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** Holds every version of the table against what the stories expect. */
public final class Judge {
  private static final long MILLIS_BETWEEN_LOOKS = 200;

  private final World world;
  private final TableLog log;
  private final DataFileRows dataFiles;
  private final List<Story> stories = new ArrayList<>();
  private int versions;
  private List<Path> files = List.of();
  private int rows;
  private int fragments;

  public Judge(World world, Path table, boolean isIceberg, Configuration hadoop) {
    this.world = world;
    log = isIceberg ? new TableLog.Iceberg(table, hadoop) : new TableLog.Delta(table);
    dataFiles = new DataFileRows(hadoop);
  }

  /** Gives the story's number. */
  int add(Story story) {
    stories.add(story);
    return stories.size();
  }

  public void watch() throws IOException, InterruptedException {
    while (true) {
      Thread.sleep(MILLIS_BETWEEN_LOOKS);
      catchUp();
    }
  }

  // Stories go on once they have seen their rows, so they see no commit that a power cut may undo.
  private void catchUp() throws IOException {
    while (Files.exists(log.commitOf(versions)) && world.disk().isDurable(log.commitOf(versions))) {
      files = log.dataFilesOf(versions);
      world.trace().add("the table has version " + versions++);
      check();
    }
  }

  private void check() {
    ListMultimap<Long, Long> byStory = MultimapBuilder.treeKeys().arrayListValues().build();
    for (Path file : files) {
      try {
        dataFiles
            .of(file)
            .forEach(row -> byStory.put(Math.floorDiv(row, Rows.FOR_EACH_STORY), row));
      } catch (IOException | RuntimeException e) {
        world.fail("Version %d has %s, which cannot be read: %s".formatted(versions - 1, file, e));
      }
    }
    rows = byStory.size();
    fragments = byStory.removeAll(DataFileRows.FRAGMENT).size();
    if (fragments > stories.stream().filter(Story::mayHaveFragment).count()) {
      world.fail("Version %d has %d rows that are not whole.".formatted(versions - 1, fragments));
    }
    for (Story story : stories) {
      story
          .table()
          .see(byStory.removeAll((long) story.number()))
          .ifPresent(
              wrong ->
                  world.fail(
                      "In version %d, %s is wrong: %s.".formatted(versions - 1, story, wrong)));
    }
    if (!byStory.isEmpty()) {
      world.fail(
          "Version %d has rows that nobody wrote: %s.".formatted(versions - 1, byStory.values()));
    }
  }

  /** What keeps the run from being over. */
  public Optional<String> unfinished() {
    long mayStay = stories.stream().filter(Story::mayKeepFragment).count();
    return stories.stream()
        .filter(story -> !story.isOver())
        .findFirst()
        .map(
            story ->
                "%s waits for %s; %s".formatted(story, story.awaited(), story.table().difference()))
        .or(
            () ->
                Optional.of(fragments + " rows are not whole").filter(any -> fragments > mayStay));
  }

  /** Looks at the last version once more, since its files may have been deleted or cut. */
  public void conclude() throws IOException {
    catchUp();
    check();
    unfinished().ifPresent(world::fail);
  }

  public int versions() {
    return versions;
  }

  public int rows() {
    return rows;
  }

  public int stories() {
    return stories.size();
  }
}
