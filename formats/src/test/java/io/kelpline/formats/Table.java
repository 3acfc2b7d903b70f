package io.kelpline.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.kelpline.core.options.Options;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.schema.Types;
import io.kelpline.testkit.fuzz.Caps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Loads files as the job does: read, merge what is wanted, read again. Rows are kept as text. */
public final class Table {
  final Options options;
  final Format format;
  public StructType schema;
  public Phase phase = Phase.FIRST_BATCH;

  /** Hears of each row, and of each step of progress. */
  RowSink watcher = row -> {};

  /** Options come as name, value, name, value. */
  public Table(Format format, String... settings) {
    Options all = Options.defaults();
    for (int i = 0; i < settings.length; i += 2) {
      all = all.with(settings[i], settings[i + 1]);
    }
    this.options = all;
    this.format = format;
    schema = Schemas.initial(options);
  }

  /** Starts from columns that someone else made, with Kelpline's after them. */
  public Table having(String ddl) {
    schema =
        new StructType(
            ObjectArrays.concat(
                StructType.fromDDL(ddl).fields(), OwnColumns.SCHEMA.fields(), StructField.class));
    phase = Phase.LATER;
    return this;
  }

  public record Outcome(ReadResult result, List<String> rows) {}

  public RowReader reader() {
    return new RowReader(options, format, schema, phase);
  }

  public void merge(List<StructType> wanted) {
    schema = Schemas.merge(schema, wanted, options, format, phase);
  }

  public Outcome once(FileBytes file, Part part, Drift drift) {
    List<String> rows = new ArrayList<>();
    var sink =
        new RowSink() {
          @Override
          public void accept(Object[] row) throws IOException {
            watcher.accept(row);
            rows.add(fields(new GenericInternalRow(row), schema));
          }

          @Override
          public void progressed() throws IOException {
            watcher.progressed();
          }
        };
    try {
      return new Outcome(reader().read(file, part, drift, sink), rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Outcome read(FileBytes file, Part part) {
    for (int round = 0; round < 4; round++) {
      Outcome outcome = once(file, part, Drift.FULL);
      if (!(outcome.result() instanceof ReadResult.NeedsSchema needs)) {
        if (outcome.result() instanceof ReadResult.Rows counts && counts.rows() > 0) {
          phase = Phase.LATER;
        }
        return outcome;
      }
      merge(List.of(needs.wanted()));
    }
    throw new AssertionError("The schema does not settle: " + schema);
  }

  /** The rows of files that come in one batch, and that all bring new columns. */
  public List<String> loadTogether(String... texts) {
    List<StructType> wanted = new ArrayList<>();
    for (String text : texts) {
      MemoryFile file = new MemoryFile("file", text);
      wanted.add(
          ((ReadResult.NeedsSchema) once(file, new Part(0, file.size()), Drift.FULL).result())
              .wanted());
    }
    merge(wanted);
    return Arrays.stream(texts).flatMap(text -> load(text).stream()).toList();
  }

  public Outcome read(FileBytes file) {
    return read(file, new Part(0, file.size()));
  }

  /** The rows of a sound file, each as {@code name=value} pairs without the nulls. */
  public List<String> load(FileBytes file) {
    Outcome outcome = read(file);
    assertThat(outcome.result())
        .as(() -> file.toString())
        .isInstanceOfSatisfying(
            ReadResult.Rows.class,
            counts -> {
              assertThat(counts.rows()).isEqualTo(outcome.rows().size());
              assertThat(counts.rescuedRows())
                  .isBetween(
                      outcome.rows().stream().filter(Table::missesAValue).count(),
                      outcome.rows().stream()
                          .filter(row -> row.matches("(?s)(.* )?rescued=.*"))
                          .count());
            });
    return outcome.rows();
  }

  /** Whether its first rescued key is a top-level name for which the row has no value. */
  private static boolean missesAValue(String row) {
    Matcher key = Pattern.compile("rescued=\\{'(\\w+)'").matcher(row);
    return key.find() && !row.contains(key.group(1) + "=");
  }

  public List<String> load(String text) {
    return load(new MemoryFile("file", text));
  }

  public List<String> load(byte[] bytes) {
    return load(new MemoryFile("file", bytes));
  }

  /**
   * The rows of a file read in parts, or null where the job would fall back to reading it whole.
   */
  public List<String> loadInParts(FileBytes file, long targetBytes) throws IOException {
    List<String> rows = new ArrayList<>();
    for (Part part : reader().split(file, targetBytes)) {
      Outcome outcome = read(file, part);
      if (!(outcome.result() instanceof ReadResult.Rows counts)
          || (part.to() < file.size()
              ? !counts.resumable()
              : part.from() > 0 && counts.rows() == 0)) {
        return null;
      }
      rows.addAll(outcome.rows());
    }
    return rows;
  }

  public String failure(FileBytes file) {
    ReadResult result = read(file).result();
    assertThat(result).isInstanceOf(ReadResult.Broken.class);
    return ((ReadResult.Broken) result).reason();
  }

  public String failure(String text) {
    return failure(new MemoryFile("file", text));
  }

  public String failure(byte[] bytes) {
    return failure(new MemoryFile("file", bytes));
  }

  /** Why a file that asks for gigabytes fails. It must do so without taking them. */
  public String cheapFailure(byte[] bytes) {
    long before = Caps.allocatedBytes();
    String reason = failure(bytes);
    assertThat(Caps.allocatedBytes() - before).as("bytes allocated").isLessThan(100 << 20);
    return reason;
  }

  public String cheapFailure(String text) {
    return cheapFailure(text.getBytes(StandardCharsets.UTF_8));
  }

  /** The data columns, such as {@code id:bigint,tags:array<string>}. */
  public String columns() {
    return Arrays.stream(Types.withoutOwnColumns(schema).fields())
        .map(field -> field.name() + ":" + field.dataType().catalogString())
        .collect(Collectors.joining(","));
  }

  static String fields(InternalRow row, StructType type) {
    assertThat(row.numFields()).isEqualTo(type.size());
    StringJoiner text = new StringJoiner(" ");
    String rescued = null;
    for (int i = 0; i < type.size(); i++) {
      StructField field = type.fields()[i];
      if (!row.isNullAt(i)) {
        String value = show(row.get(i, field.dataType()), field.dataType());
        if (field.name().equals(OwnColumns.RESCUED_DATA)) {
          rescued = value;
        } else {
          text.add(field.name() + "=" + value);
        }
      }
    }
    return rescued == null
        ? text.toString()
        : text.add("rescued=" + rescued.replace('"', '\'')).toString();
  }

  /** The casts check that each value has the class that Spark expects for its type. */
  private static String show(Object value, DataType type) {
    if (value == null) {
      return "null";
    }
    return switch (Kind.of(type)) {
      case STRUCT -> "{" + fields((InternalRow) value, (StructType) type) + "}";
      case ARRAY -> items((ArrayData) value, ((ArrayType) type).elementType()).toString();
      case MAP ->
          items(((MapData) value).keyArray(), ((MapType) type).keyType())
              + "->"
              + items(((MapData) value).valueArray(), ((MapType) type).valueType());
      case BOOLEAN -> ((Boolean) value).toString();
      case BYTE -> ((Byte) value).toString();
      case SHORT -> ((Short) value).toString();
      case INT -> ((Integer) value).toString();
      case LONG -> ((Long) value).toString();
      case FLOAT -> ((Float) value).toString();
      case DOUBLE -> ((Double) value).toString();
      case DECIMAL -> {
        assertThat(((Decimal) value).scale()).isEqualTo(((DecimalType) type).scale());
        yield ((Decimal) value).toJavaBigDecimal().stripTrailingZeros().toPlainString();
      }
      case BINARY -> "0x" + HexFormat.of().formatHex((byte[]) value);
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case TIMESTAMP -> DateTimeUtils.microsToInstant((Long) value).toString();
      case TIMESTAMP_NTZ -> DateTimeUtils.microsToLocalDateTime((Long) value).toString();
      default -> ((UTF8String) value).toString();
    };
  }

  private static List<String> items(ArrayData array, DataType type) {
    return IntStream.range(0, array.numElements())
        .mapToObj(i -> show(array.get(i, type), type))
        .toList();
  }
}
