package io.kelpline.simulation.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** How rows are written. A row is a number, from which all its values follow. */
public enum Rows {
  JSON("", "{\"id\":%d,\"k\":%d,\"op\":\"%s\",\"n\":%d,\"p\":\"%s\",\"v\":\"%s\"}\n"),
  CSV("id,k,op,n,p,v\n", "%d,%d,%s,%d,%s,%s\n");

  /** A row's number tells its story. */
  static final long FOR_EACH_STORY = 1_000_000;

  private static final int KEYS_OF_A_STORY = 6;

  private final String header;
  private final String line;

  Rows(String header, String line) {
    this.header = header;
    this.line = line;
  }

  byte[] file(List<Long> rows) {
    return (header + text(rows)).getBytes(UTF_8);
  }

  byte[] lines(List<Long> rows) {
    return text(rows).getBytes(UTF_8);
  }

  /** A file in which each row has one more column. */
  byte[] fileWith(List<Long> rows, String column, String value) {
    String whole = new String(file(rows), UTF_8);
    return (this == JSON
            ? whole.replace("}", ",\"%s\":%s}".formatted(column, value))
            : whole.replace("v\n", "v," + column + "\n").replace("x\n", "x," + value + "\n"))
        .getBytes(UTF_8);
  }

  private String text(List<Long> rows) {
    return rows.stream()
        .map(
            id ->
                line.formatted(
                    id, keyOf(id), deletes(id) ? "D" : "U", id % 100, "p" + id % 3, sealOf(id)))
        .collect(Collectors.joining());
  }

  /** The last value of a row, which shows that it is whole. */
  static String sealOf(long id) {
    return "v" + id + "x";
  }

  private static long keyOf(long id) {
    return id - id % FOR_EACH_STORY + id % KEYS_OF_A_STORY;
  }

  private static boolean deletes(long id) {
    return id % 5 == 0;
  }

  /** What a table with keys keeps of these rows. */
  static List<Long> winners(List<Long> rows) {
    Map<Long, Long> highest = new TreeMap<>();
    rows.forEach(id -> highest.merge(keyOf(id), id, Math::max));
    return highest.values().stream().filter(id -> !deletes(id)).toList();
  }
}
