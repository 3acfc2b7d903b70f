package io.kelpline.crash;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The table of a run, or with a count above one the folder of its tables. A file or scenario stays
 * with one table, which its id decides.
 *
 * @param checkpoints of a catalog's table, or the folder of those of its tables; else empty
 * @param catalog the options that reach it; else none
 */
record TableSet(
    String root, int count, TableKind kind, String checkpoints, Map<String, String> catalog) {
  private static final int FILES_BETWEEN_NEW_TABLES = 25;

  /** Of Delta. */
  TableSet(String root, int count) {
    this(root, count, TableKind.DELTA, "", Map.of());
  }

  static TableSet of(Plan plan, SeaweedServer weed, WorkFolder folder, String run)
      throws IOException, InterruptedException {
    String place =
        plan.tableOnFiler()
            ? "seaweedfs://%s/%s/table".formatted(weed.filerAddress(), run)
            : folder.resolve("table").toString();
    if (plan.kind() != TableKind.CATALOG) {
      return new TableSet(place, plan.tables(), plan.kind(), "", Map.of());
    }
    String name = plan.tables() > 1 ? "iceberg:crash" : "iceberg:crash.t";
    return new TableSet(name, plan.tables(), plan.kind(), place, weed.makeTableBucket("lake"));
  }

  Options options() {
    return Options.of(catalog);
  }

  boolean areMany() {
    return count > 1;
  }

  /** Two tables get the first files. The others appear one by one, while the faults go on. */
  int numberOf(int id) {
    return id % Math.min(count, 2 + id / FILES_BETWEEN_NEW_TABLES);
  }

  List<Integer> numbers() {
    return IntStream.range(0, count).boxed().toList();
  }

  /** What is added to the source's path and the root for this table. */
  String suffix(int number) {
    return areMany() ? "/" + name(number) : "";
  }

  Location location(int number) {
    Location whole = Location.parseTable("TABLE", root);
    return areMany() ? whole.child(name(number)) : whole;
  }

  Location checkpoint(int number) {
    return checkpoints.isEmpty()
        ? PipelineSpec.defaultCheckpoint(location(number))
        : Location.parse("The checkpoint", checkpoints + suffix(number));
  }

  /** The words that name them all in a command. */
  List<String> arguments() {
    List<String> words = new ArrayList<>(List.of(root));
    if (!checkpoints.isEmpty()) {
      words.addAll(List.of("--checkpoint", checkpoints));
    }
    catalog.forEach((name, value) -> words.addAll(List.of("-o", name + "=" + value)));
    return words;
  }

  /** The words that pick it in a command. */
  List<String> arguments(int number) {
    List<String> words = arguments();
    if (areMany()) {
      words.addAll(List.of("--pipeline", name(number)));
    }
    return words;
  }

  private static String name(int number) {
    return "t" + number;
  }
}
