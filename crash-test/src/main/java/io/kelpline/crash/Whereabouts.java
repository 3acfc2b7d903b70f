package io.kelpline.crash;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/**
 * Judges where the files are at the end of a run with {@code cleanSource}.
 *
 * @param source the digests of what is there, by the id of a file or scenario
 * @param archive likewise
 */
record Whereabouts(
    Cleaning cleaning,
    SetMultimap<Integer, HashCode> source,
    SetMultimap<Integer, HashCode> archive,
    Report report) {

  static Whereabouts read(Cleaning cleaning, Zone zone, Report report)
      throws IOException, InterruptedException {
    return new Whereabouts(cleaning, digests(zone), digests(zone.archive()), report);
  }

  static HashCode digest(byte[] content) {
    return Hashing.murmur3_128().hashBytes(content);
  }

  private static SetMultimap<Integer, HashCode> digests(Zone place)
      throws IOException, InterruptedException {
    SetMultimap<Integer, HashCode> digests = HashMultimap.create();
    for (String name : place.finishedFiles()) {
      digests.put(WrittenFile.idOf(name), digest(place.get(name)));
    }
    return digests;
  }

  /**
   * Reports each file that is not where it must be.
   *
   * @param missing the files whose rows the table lacks
   */
  void judge(Expectation expectation, Lines lines, List<WrittenFile> missing) {
    for (Expectation.Rows rows : expectation.files()) {
      WrittenFile file = rows.file();
      if (missing.contains(file)) {
        if (!source.containsKey(file.id())) {
          report.problem(file + " has left SOURCE, and its rows are not in the table");
        }
      } else if (rows.intact()) {
        var written = Set.of(digest(file.kind().content(lines, file.id(), rows.required())));
        if (file.kind().isBad()) {
          requireStayed(file, written);
        } else {
          requireLeft(file.toString(), file.id(), written);
        }
      }
    }
    for (RowStates scenario : expectation.scenarios()) {
      requireLeft(scenario.toString(), scenario.id(), scenario.deliveries());
    }
  }

  private void requireStayed(WrittenFile bad, Set<HashCode> written) {
    if (source.get(bad.id()).equals(written) && !archive.containsKey(bad.id())) {
      report.tally("bad files that stayed in SOURCE");
    } else {
      report.problem(bad + " is bad, and did not stay in SOURCE as it was");
    }
  }

  /** A filer that dies within a rename leaves both names, so a file may be archived twice. */
  private void requireLeft(String name, int id, Set<HashCode> written) {
    Set<HashCode> archived = cleaning == Cleaning.MOVE ? written : Set.of();
    if (source.containsKey(id)) {
      report.problem(name + " is loaded, and still in SOURCE");
    } else if (!archive.get(id).equals(archived)) {
      report.problem(
          "the archive has %s of %s, and not %s".formatted(archive.get(id), name, archived));
    } else {
      report.tally("loaded files that left SOURCE", written.size());
    }
  }
}
