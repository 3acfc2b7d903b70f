package io.kelpline.tables.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Where Kelpline writes in a table, and how it knows its files again. Each bears a mark of the
 * table's id, since a table that is dropped or renamed can leave its folder to another.
 */
final class OwnFiles {

  // SeaweedFS admits a manifest only under a name with a UUID, so the mark is its last group.
  private static final Pattern UUID_END =
      Pattern.compile("(?<=-\\p{XDigit}{4}-)\\p{XDigit}{12}(?=(-m\\d+)?\\.avro$)");

  private final TableMetadata table;
  private final String mark;

  OwnFiles(TableMetadata table) {
    this.table = table;
    mark =
        Hashing.sha256()
            .hashString(String.valueOf(table.uuid()), UTF_8)
            .toString()
            .substring(0, 12);
  }

  /** Holds no file of another writer. It ends with a slash. */
  String dataFolder() {
    return folder(TableProperties.WRITE_DATA_LOCATION, "data") + "kelpline-" + mark + "/";
  }

  /** Ends with a slash. */
  String metadataFolder() {
    return folder(TableProperties.WRITE_METADATA_LOCATION, "metadata");
  }

  private String folder(String property, String usualName) {
    String usual = CharMatcher.is('/').trimTrailingFrom(table.location()) + "/" + usualName;
    return RecordedPaths.withScheme(
        CharMatcher.is('/').trimTrailingFrom(table.property(property, usual)) + "/");
  }

  /** Where a manifest or a manifest list goes that Iceberg would give this name. */
  String manifest(String name) {
    return metadataFolder() + UUID_END.matcher(name).replaceFirst(mark);
  }

  /** A small file that is not Iceberg's. Of such, SeaweedFS admits only those with this ending. */
  String note(String name) {
    return metadataFolder() + "kelpline-" + mark + "-" + name + ".stats";
  }

  /** For a name in the metadata folder. */
  boolean isOwn(String name) {
    return name.contains("-" + mark) && (name.endsWith(".avro") || name.endsWith(".stats"));
  }
}
