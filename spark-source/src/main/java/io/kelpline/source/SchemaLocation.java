package io.kelpline.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.Phase;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.FileTypes;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.storage.WholeFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an inferred schema, with the columns that files have brought since. */
final class SchemaLocation {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaLocation.class);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int FORMAT = 1;
  // The _ keeps it from being read as data, should it lie within SOURCE.
  private static final String NAME = "_kelpline_schema.json";

  /**
   * The file's content.
   *
   * @param source SOURCE's path, without the store's address, which may change
   * @param files their format, if it is known
   * @param schema as JSON, with Kelpline's own columns
   */
  record Stored(int format, String source, @Nullable Format files, String schema) {
    static Stored of(Location source, Optional<Format> files, StructType columns) {
      return new Stored(FORMAT, source.path(), files.orElse(null), columns.json());
    }

    StructType columns() {
      return (StructType) DataType.fromJson(schema);
    }

    Stored with(StructType columns) {
      return new Stored(FORMAT, source, files, columns.json());
    }
  }

  private final SourceOptions options;
  private final FileSystem fs;
  private final Path file;

  SchemaLocation(String folder, SourceOptions options) throws IOException {
    if (folder.isBlank()) {
      throw new UsageException("Option schemaLocation is empty: name a folder.");
    }
    this.options = options;
    fs = new Path(folder).getFileSystem(HadoopSettings.of(options.engine()));
    file = fs.makeQualified(new Path(folder, NAME));
  }

  Optional<Stored> read() throws IOException {
    Stored stored;
    try (InputStream in = fs.open(file)) {
      stored = parse(in.readAllBytes());
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
    Optional<Format> named = options.engine().find(FormatOptions.FORMAT);
    if (!stored.source().equals(options.folder().path())
        || (stored.files() != null && named.isPresent() && named.get() != stored.files())) {
      throw new UsageException(
          "The schemaLocation %s has the schema of %s files in %s. Give each source a schemaLocation of its own."
              .formatted(
                  file.getParent(),
                  stored.files() == null ? "the" : Option.spelling(stored.files()),
                  stored.source()));
    }
    return Optional.of(stored);
  }

  private Stored parse(byte[] bytes) {
    try {
      JsonNode json = JSON.readTree(bytes);
      if (json.path("format").asInt() <= FORMAT) {
        Stored stored = JSON.treeToValue(json, Stored.class);
        requireNonNull(stored.source());
        var unused = stored.columns();
        return stored;
      }
    } catch (IOException | RuntimeException e) {
      throw new KelplineException(
          "%s is damaged. Delete it, and the schema is inferred again.".formatted(file), e);
    }
    throw new KelplineException(
        "%s was written by a later Kelpline: upgrade this one.".formatted(file));
  }

  void write(Stored schema) throws IOException {
    fs.mkdirs(file.getParent());
    WholeFiles.write(fs, file, JSON.writeValueAsBytes(schema), /* overwrite= */ true);
  }

  /** Adds what a query has met to what is stored, which another query may have widened too. */
  void note(StructType met, StructType ofRun) throws IOException {
    if (FileTypes.holds(Schemas.withoutMetadata(ofRun), Schemas.withoutMetadata(met))) {
      return;
    }
    Stored stored = read().orElseGet(() -> Stored.of(options.folder(), Optional.empty(), met));
    // Only CSV and XML have rules of their own for names and shapes.
    Format format = Objects.requireNonNullElse(stored.files(), Format.JSON);
    Options adding = options.engine().without(FormatOptions.SCHEMA_EVOLUTION_MODE);
    write(stored.with(Schemas.merge(stored.columns(), List.of(met), adding, format, Phase.LATER)));
    LOG.warn(
        "Files in {} have new columns or wider types, which {} now has. Their values go to {} until the query is loaded and started again.",
        options.folder(),
        file,
        options.rescuedDataColumn());
  }
}
