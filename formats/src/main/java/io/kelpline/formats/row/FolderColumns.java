package io.kelpline.formats.row;

import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import io.kelpline.columns.Leaf;
import io.kelpline.columns.RowBatch;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.value.Misfit;
import io.kelpline.formats.value.Scalars;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The columns that a file gets from its {@code key=value} folders. */
public final class FolderColumns {
  private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

  private static final class Folder {
    final String name;
    final String text;
    @Nullable Object value;

    Folder(String name, String text) {
      this.name = name;
      this.text = text;
    }
  }

  private final Folder[] folders;
  private final Scalars scalars;

  public FolderColumns(String relativePath, Scalars scalars) {
    this.scalars = scalars;
    folders = byKey(relativePath).values().toArray(Folder[]::new);
  }

  /** Whether a file at this path gets a value for the column. */
  public static boolean gives(String relativePath, String column) {
    return byKey(relativePath).containsKey(Names.key(column));
  }

  boolean gives(String column) {
    return Arrays.stream(folders)
        .anyMatch(folder -> Names.key(folder.name).equals(Names.key(column)));
  }

  /** The columns that a file at this path gets. */
  public static List<String> names(String relativePath) {
    return byKey(relativePath).values().stream().map(folder -> folder.name).toList();
  }

  private static Map<String, Folder> byKey(String relativePath) {
    Map<String, Folder> byKey = new LinkedHashMap<>();
    for (String segment :
        Splitter.on('/').split(relativePath.substring(0, relativePath.lastIndexOf('/') + 1))) {
      int equals = segment.indexOf('=');
      if (equals > 0 && equals < segment.length() - 1 && !segment.endsWith("=" + HIVE_NULL)) {
        String name = unescape(segment.substring(0, equals));
        byKey.put(Names.key(name), new Folder(name, unescape(segment.substring(equals + 1))));
      }
    }
    return byKey;
  }

  /** Hive, Spark and Arrow write some characters as %XX. Other percent signs are text. */
  private static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(
            run -> {
              byte[] bytes = HexFormat.of().parseHex(run.group().replace("%", ""));
              return Matcher.quoteReplacement(
                  Utf8.isWellFormed(bytes)
                      ? new String(bytes, StandardCharsets.UTF_8)
                      : run.group());
            });
  }

  /** A value of the file's own wins: the folder's is still there in the row's path. */
  void fill(@Nullable Object[] row, RowBuilder rows) {
    for (Folder folder : folders) {
      Column column = rows.tree().root().findOrPropose(folder.name);
      if (column == null) {
        rows.rescueColumn(folder.name, folder.text);
      } else if (column.storedIn(row) == null && !isNewlyTyped(column)) {
        if (folder.value == null) {
          folder.value = scalars.cell(column, folder.text);
        }
        column.store(row, rows.settle(column, folder.value, folder.text));
      }
    }
  }

  /** False if the rows have to be filled one by one. */
  boolean fill(RowBatch batch, RowBuilder rows) {
    for (Folder folder : folders) {
      Column column = rows.tree().root().find(folder.name);
      if (column == null && rows.tree().root().skips(folder.name)) {
        continue;
      } else if (column == null || column.kind().isNested() || rows.tree().hasChanged()) {
        return false;
      }
      Leaf own = batch.root().child(column.position()).leaf();
      int given = own.levels().count(0, batch.rows(), own.definition());
      if (given == batch.rows()) {
        continue;
      } else if (folder.value == null) {
        folder.value = scalars.cell(column, folder.text);
      }
      if (given > 0 || folder.value instanceof Misfit || rows.tree().hasChanged()) {
        return false;
      } else if (folder.value != null) {
        batch.fill(column.position(), folder.value);
      }
    }
    return true;
  }

  /** A type from the file's own values stands. The file is read again once the table has it. */
  private static boolean isNewlyTyped(Column column) {
    return column.isFresh() && column.kind() != Kind.NONE;
  }
}
