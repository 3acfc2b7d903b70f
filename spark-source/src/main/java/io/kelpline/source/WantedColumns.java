package io.kelpline.source;

import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.FileTypes;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What a batch's rows are to have.
 *
 * @param ofRun all columns that the run knows, Kelpline's own among them
 * @param columns some of those, in the order of the output
 * @param metadata whether {@link FileMetadata} follows them
 */
record WantedColumns(StructType ofRun, StructType columns, boolean metadata)
    implements Serializable {

  /**
   * How to get them from a part.
   *
   * @param read what to read of it
   * @param converted what to turn that into, if it does not begin with the wanted columns as it is
   */
  record Reading(StructType read, Optional<StructType> converted) {}

  /** For a part that was staged under a schema which may be wider, or another run's. */
  Reading from(StructType staged) {
    Set<String> wanted = keys(columns);
    boolean wantsRescued = wanted.contains(Schemas.key(OwnColumns.RESCUED_DATA));
    // Whatever the run has no place for is rescued, whether or not the query uses its column.
    List<StructField> misfits =
        Arrays.stream(staged.fields())
            .filter(field -> wantsRescued || wanted.contains(Schemas.key(field.name())))
            .filter(field -> !fits(field))
            .toList();
    StructType result =
        metadata ? with(columns, OwnColumns.FILE_PATH, OwnColumns.FILE_VERSION) : columns;
    if (misfits.isEmpty()) {
      return new Reading(result, Optional.empty());
    }
    result =
        with(
            with(result, OwnColumns.RESCUED_DATA),
            misfits.stream().map(StructField::name).toArray(String[]::new));
    Set<String> needed = keys(result);
    misfits.forEach(field -> needed.add(Schemas.key(field.name())));
    var read =
        new StructType(
            Arrays.stream(staged.fields())
                .filter(field -> needed.contains(Schemas.key(field.name())))
                .toArray(StructField[]::new));
    return new Reading(read, Optional.of(result));
  }

  private boolean fits(StructField staged) {
    return ofRun.getFieldIndex(staged.name()).isDefined()
        && FileTypes.holds(
            Schemas.withoutMetadata(ofRun.apply(staged.name()).dataType()),
            Schemas.withoutMetadata(staged.dataType()));
  }

  private static Set<String> keys(StructType schema) {
    return Arrays.stream(schema.fieldNames())
        .map(Schemas::key)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** With those of the named columns that the run has. */
  private StructType with(StructType some, String... names) {
    StructType more = some;
    for (String name : names) {
      Optional<StructField> own = Schemas.column(ofRun, name);
      if (own.isPresent() && Schemas.column(more, name).isEmpty()) {
        more = more.add(own.get());
      }
    }
    return more;
  }
}
