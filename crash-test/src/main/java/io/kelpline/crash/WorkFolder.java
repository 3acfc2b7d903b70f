package io.kelpline.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A run's local files: a log for each process, and a temporary folder for each kind. */
final class WorkFolder {
  private final Path root;
  private final Multiset<String> launches = ConcurrentHashMultiset.create();

  WorkFolder(Path root) throws IOException {
    this.root = root;
    Files.createDirectories(root.resolve("logs"));
  }

  Path resolve(String name) {
    return root.resolve(name);
  }

  Jvm launch(String kind, List<String> words) throws IOException {
    return launch(kind, Release.CHECKOUT, words);
  }

  Jvm launch(String kind, Release release, List<String> words) throws IOException {
    return release.launch(nextLog(kind), temporary(kind), words);
  }

  Path nextLog(String kind) {
    return log(kind, launches.add(kind, 1) + 1);
  }

  /** What each process of a kind has said. */
  List<String> logsOf(String kind) throws IOException {
    List<String> logs = new ArrayList<>();
    for (int launch = 1; launch <= launches.count(kind); launch++) {
      logs.add(new String(Files.readAllBytes(log(kind, launch)), UTF_8));
    }
    return logs;
  }

  private Path log(String kind, int launch) {
    return resolve("logs/%s-%03d.log".formatted(kind, launch));
  }

  void wipeTemporary(String kind) throws IOException {
    MoreFiles.deleteRecursively(temporary(kind), RecursiveDeleteOption.ALLOW_INSECURE);
  }

  Path temporary(String kind) {
    return resolve(kind + "-tmp");
  }
}
