package io.kelpline.tables.stage;

import io.kelpline.core.store.Location;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;

/** Where the stages are in a Spark query's checkpoint: one for each of its Kelpline sources. */
public final class Stages {
  private static final String NAME = "kelpline.stage";

  private Stages() {}

  /** For the folder that Spark gives a source. */
  public static Location of(Location sourcesOwn) {
    return sourcesOwn.child(NAME);
  }

  public static boolean isStage(Location folder) {
    return folder.path().endsWith("/" + NAME);
  }

  /** Those in a query's checkpoint, or in one source's part of it. None in any other folder. */
  public static List<Location> in(Location folder, Configuration hadoop) throws IOException {
    FileSystem fs = HadoopSettings.path(folder).getFileSystem(hadoop);
    Location sources = folder.child("sources");
    List<Location> stages = new ArrayList<>();
    List<Location> candidates = new ArrayList<>(List.of(of(folder)));
    if (fs.exists(HadoopSettings.path(sources))) {
      for (FileStatus source : fs.listStatus(HadoopSettings.path(sources))) {
        String number = source.getPath().getName();
        if (number.matches("\\d+")) {
          candidates.add(of(sources.child(number)));
        }
      }
    }
    for (Location candidate : candidates) {
      if (fs.exists(HadoopSettings.path(candidate))) {
        stages.add(candidate);
      }
    }
    stages.sort(Comparator.comparing(Location::path));
    return stages;
  }
}
