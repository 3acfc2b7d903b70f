package io.kelpline.formats;

import io.kelpline.formats.codec.Codec;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of file that can be read. */
public enum Format {
  CSV("csv", "tsv", "tab", "psv", "xlsx", "xlsm"),
  JSON("json", "jsonl", "ndjson", "ldjson"),
  PARQUET("parquet", "parq", "pq"),
  ORC("orc"),
  AVRO("avro"),
  XML("xml"),
  TEXT,
  BINARY_FILE;

  private static final Set<String> NEVER_ROWS =
      Set.of(
          "7z", "bmp", "crc", "doc", "docx", "exe", "gif", "htm", "html", "jar", "jpeg", "jpg",
          "md", "md5", "mp3", "mp4", "ods", "pdf", "png", "pptx", "py", "rar", "sh", "sha1",
          "sha256", "sha512", "sql", "svg", "xls", "xlsb", "yaml", "yml");

  private static final Set<String> ARCHIVES =
      Set.of("zip", "tar", "tgz", "tbz", "tbz2", "txz", "tzst");

  private static final Pattern LOG = Pattern.compile("\\.log(?:[._-]\\d[-\\d._:tz]*+)?$");

  private static final Map<String, Format> BY_EXTENSION =
      Arrays.stream(values())
          .flatMap(format -> format.extensions.stream().map(name -> Map.entry(name, format)))
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<String> extensions;

  Format(String... extensions) {
    this.extensions = Set.of(extensions);
  }

  /** The format that a name stands for, in any letter case and under any codec's extension. */
  public static Optional<Format> byExtension(String path) {
    return Optional.ofNullable(BY_EXTENSION.get(extension(path)));
  }

  /** The format that most files have. Never XML, which cannot be read without {@code rowTag}. */
  public static Optional<Format> commonest(Stream<Format> ofFiles) {
    Map<Format, Long> counts =
        ofFiles
            .filter(format -> format != XML)
            .collect(Collectors.groupingBy(format -> format, TreeMap::new, Collectors.counting()));
    // In a tie JSON loses: it is what manifests are written in.
    return counts.keySet().stream()
        .max(
            Comparator.<Format, Long>comparing(format -> counts.getOrDefault(format, 0L))
                .thenComparing(format -> format != JSON));
  }

  /** Whether a pipeline whose user named this format reads the file: not if plainly of another. */
  public boolean accepts(String path) {
    return this == TEXT
        || this == BINARY_FILE
        || byExtension(path).map(this::equals).orElse(!neverHoldsRows(path));
  }

  /** Whether a name stands for a kind that no option makes rows of, such as a PDF. */
  public static boolean neverHoldsRows(String path) {
    return NEVER_ROWS.contains(extension(path));
  }

  /** Whether a name stands for a zip or tar archive. */
  public static boolean isArchive(String path) {
    return ARCHIVES.contains(extension(path));
  }

  /** Whether a name stands for an archive or for compressed bytes. */
  public static boolean isPacked(String path) {
    return isArchive(path) || Codec.byExtension(path).isPresent();
  }

  /** Whether a name stands for a log, rotated or not: {@code app.log}, {@code app.log.2.gz}. */
  public static boolean isLog(String path) {
    String name = plainName(path);
    return name.contains(".log") && LOG.matcher(name).find();
  }

  /** Whether only a look into a file of this name tells its format. */
  public static boolean isToldByContent(String path) {
    return isArchive(path) || isLog(path);
  }

  /** The last extension that is not a codec's, in lower case; empty if there is none. */
  public static String extension(String path) {
    String name = plainName(path);
    int dot = name.lastIndexOf('.');
    return dot < 0 ? "" : name.substring(dot + 1);
  }

  /** A file's name in lower case, without its folders and its codecs' extensions. */
  public static String plainName(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
    while (Codec.byExtension(name).isPresent()) {
      name = name.substring(0, name.lastIndexOf('.'));
    }
    return name;
  }
}
