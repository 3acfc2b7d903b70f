package io.kelpline.source;

import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.operate.FirstFiles;
import io.kelpline.engine.operate.SchemaSample;
import io.kelpline.formats.ColumnRetyper;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The columns of one {@code load}, which stay as they are for as long as its queries run.
 *
 * @param staged what the engine starts from, with all of Kelpline's own columns
 * @param output what the query sees
 * @param rescuedAt where in the output the rescued data is, under whatever name
 * @param location where new columns are noted, unless the schema was given
 */
record SourceSchema(
    StructType staged, StructType output, int rescuedAt, Optional<SchemaLocation> location) {
  private static final int FILES_FOR_FOLDER_COLUMNS = 100;

  static SourceSchema of(SourceOptions options, Optional<StructType> declared, FileStore store)
      throws IOException, InterruptedException {
    Options engine = options.engine();
    Optional<StructType> fixed = fixed(engine);
    if (fixed.isPresent()) {
      return of(fixed.get(), options, declared, Optional.empty());
    }
    var location =
        new SchemaLocation(
            options
                .schemaLocation()
                .orElseThrow(
                    () ->
                        new UsageException(
                            "The option schemaLocation is missing. Name a folder that keeps the inferred schema from one start to the next, such as the query's checkpoint, or give the columns with schema(...).")),
            options);
    Optional<SchemaLocation.Stored> stored = location.read();
    SchemaLocation.Stored schema =
        stored.isPresent()
            ? stored.get().with(withHints(stored.get().columns(), engine))
            : infer(options, store);
    if (!stored.equals(Optional.of(schema))) {
      location.write(schema);
    }
    return of(schema.columns(), options, declared, Optional.of(location));
  }

  private static SchemaLocation.Stored infer(SourceOptions options, FileStore store)
      throws IOException, InterruptedException {
    SchemaSample sample = SchemaSample.of(store, options.filter(), options.engine());
    if (sample.schema().isEmpty() && !options.engine().isSet(FormatOptions.SCHEMA_HINTS)) {
      throw new KelplineException(
          "No schema can be inferred, as %s has no complete file with rows yet. Put one there, or name columns with schemaHints or schema(...).%s"
              .formatted(options.folder(), sample.obstacle().map(why -> " " + why).orElse("")));
    }
    return SchemaLocation.Stored.of(
        options.folder(),
        options.engine().find(FormatOptions.FORMAT).or(sample::format),
        sample.schema().orElseGet(() -> Schemas.initial(options.engine())));
  }

  /** A hint has the last word: no rows are stored that another type would have to fit. */
  private static StructType withHints(StructType stored, Options options) {
    String changed =
        Schemas.conflicts(stored, options).stream()
            .map(conflict -> conflict.column() + " " + conflict.declared().sql())
            .collect(Collectors.joining(", "));
    return Schemas.withDeclared(
        changed.isEmpty() ? stored : ColumnRetyper.retyped(stored, changed), options);
  }

  /** Empty if the files have a say. */
  private static Optional<StructType> fixed(Options options) {
    return options.isSet(FormatOptions.SCHEMA)
        ? Optional.of(Schemas.initial(options))
        : options.find(FormatOptions.FORMAT).flatMap(format -> Schemas.fixedBy(format, options));
  }

  /** As in Spark's file source, a schema that is not inferred need not name them. */
  static SourceOptions withFolderColumns(SourceOptions options, FileStore store) {
    if (fixed(options.engine()).isEmpty()) {
      return options;
    }
    Map<String, String> names = new LinkedHashMap<>();
    for (StoredFile file : FirstFiles.find(store, options.filter(), FILES_FOR_FOLDER_COLUMNS)) {
      Schemas.folderColumns(options.folder().relative(file.path())).stream()
          .filter(name -> !Schemas.isOwn(name))
          .forEach(name -> names.putIfAbsent(Schemas.key(name), name));
    }
    return options.withFolderColumns(names.values());
  }

  private static SourceSchema of(
      StructType staged,
      SourceOptions options,
      Optional<StructType> declared,
      Optional<SchemaLocation> location) {
    String rescued = options.rescuedDataColumn();
    List<StructField> fields = new ArrayList<>();
    for (StructField field : staged.fields()) {
      if (Schemas.isOwn(field.name())) {
        continue;
      }
      if (field.name().equalsIgnoreCase(rescued)) {
        throw new UsageException(
            "Option rescuedDataColumn names %s, which is a column of the files: choose another name."
                .formatted(rescued));
      }
      Metadata users =
          declared
              .flatMap(schema -> Schemas.column(schema, field.name()))
              .map(StructField::metadata)
              .orElse(Metadata.empty());
      fields.add(
          new StructField(field.name(), Schemas.withoutMetadata(field.dataType()), true, users));
    }
    int rescuedAt =
        declared
            .flatMap(
                schema ->
                    Schemas.column(schema, rescued).map(field -> schema.fieldIndex(field.name())))
            .orElse(fields.size());
    fields.add(rescuedAt, DataTypes.createStructField(rescued, DataTypes.StringType, true));
    return new SourceSchema(staged, DataTypes.createStructType(fields), rescuedAt, location);
  }

  /** Some of the output's columns, as the engine has them. */
  StructType stagedColumns(BitSet ofOutput) {
    return new StructType(
        ofOutput.stream()
            .filter(i -> i < output.size())
            .mapToObj(
                i ->
                    staged.apply(i == rescuedAt ? OwnColumns.RESCUED_DATA : output.apply(i).name()))
            .toArray(StructField[]::new));
  }
}
