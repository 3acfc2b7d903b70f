package io.kelpline.source;

import io.kelpline.checkpoint.CheckpointOptions;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.options.Units;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.IneffectiveOptions;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.filer.FilerOptions;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.RowJson;
import io.kelpline.formats.Schemas;
import io.kelpline.hadoop.SeaweedFileSystem;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.notifier.PathFilter;
import io.kelpline.notifier.Topic;
import io.kelpline.tables.Compression;
import io.kelpline.tables.storage.HadoopSettings;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A source's options.
 *
 * @param engine with what a pipeline needs to act as a source, and the session's Hadoop settings
 */
record SourceOptions(Location folder, Options engine) {
  private static final Option<String> PATH = Option.text("path", null, "SOURCE.");
  private static final Option<String> SCHEMA_LOCATION =
      Option.text("schemaLocation", null, "A folder that keeps the inferred schema.");
  private static final Option<String> RESCUED_DATA_COLUMN =
      Option.text("rescuedDataColumn", OwnColumns.RESCUED_DATA, "The name of that column.");
  private static final Option<String> TOPIC =
      Option.text("topic", Topic.DEFAULT_NAME, "The notifier's topic.");
  private static final Option<String> SERVERS =
      Option.text("kafka.bootstrap.servers", null, "Where that topic is.");

  private static final List<Option<?>> ALL =
      Stream.<List<Option<?>>>of(
              List.of(PATH, SCHEMA_LOCATION, RESCUED_DATA_COLUMN, TOPIC, SERVERS),
              NotifierOptions.ALL,
              FormatOptions.ALL,
              IngestOptions.ALL,
              CheckpointOptions.ALL,
              FilerOptions.ALL)
          .flatMap(List::stream)
          .toList();

  static SourceOptions of(
      Map<String, String> written,
      Optional<StructType> declared,
      Configuration session,
      ZoneId zone) {
    Options given = OptionSpellings.translate(written, ALL);
    IneffectiveOptions.refuse(given, given);
    if (given.get(IngestOptions.ON_CHANGE) == IngestOptions.OnChange.REPLACE) {
      throw new UsageException(
          "Option onChange=replace does not apply to format(\"kelpline\"): a query cannot take rows back. Use auto, append or ignore.");
    }
    if (!given.isSet(SERVERS) && (given.isSet(TOPIC) || !given.under("kafka.").isEmpty())) {
      throw new UsageException(
          "topic and the kafka.* options have no effect without kafka.bootstrap.servers: set that too, or drop them.");
    }
    if (given.under("kafka.sasl.").values().stream().anyMatch("OAUTHBEARER"::equalsIgnoreCase)) {
      throw new UsageException(
          "kafka.sasl.mechanism=OAUTHBEARER would clash with Spark's own Kafka client. Use SCRAM, PLAIN or a client certificate, or drop kafka.bootstrap.servers, and the query follows the store itself.");
    }
    String path =
        given
            .find(PATH)
            .orElseThrow(
                () ->
                    new UsageException(
                        "SOURCE is missing: name its folder, as in load(\"seaweedfs://filer:8888/buckets/landing\")."));
    Options options =
        withSchema(withSession(given, session, zone), declared)
            // The query's trigger sets the pace, and the rows are read once, soon.
            .with(IngestOptions.MIN_COMMIT_INTERVAL.name(), "0")
            .with(IngestOptions.COMPRESSION.name(), Option.spelling(Compression.SNAPPY));
    return new SourceOptions(Location.parseSource(path), options);
  }

  /** Its time zone holds as for Spark's readers, and its filer options need not be given twice. */
  private static Options withSession(Options given, Configuration session, ZoneId zone) {
    Map<String, String> settings = new HashMap<>(HadoopSettings.asOptions(session));
    SeaweedFileSystem.options(session).forEach(settings::put);
    settings.put(FormatOptions.TIME_ZONE.name(), zone.getId());
    ALL.stream().filter(given::isSet).forEach(option -> settings.remove(option.name()));
    Options options = given.with(settings);
    var after = NotifierOptions.MODIFIED_AFTER;
    return options
        .text(after)
        .map(
            text ->
                options.with(
                    after.name(),
                    Units.time(text, options.get(FormatOptions.TIME_ZONE)).toString()))
        .orElse(options);
  }

  private static Options withSchema(Options given, Optional<StructType> declared) {
    Options options = given;
    if (declared.isPresent()) {
      if (given.isSet(FormatOptions.SCHEMA)) {
        throw new UsageException(
            "schema(...) and the option schema set the same thing: drop one of them.");
      }
      options =
          given.with(
              FormatOptions.SCHEMA.name(),
              ddl(
                  Arrays.stream(declared.get().asNullable().fields())
                      .filter(
                          field ->
                              !field.name().equalsIgnoreCase(given.get(RESCUED_DATA_COLUMN)))));
    }
    Optional<StructType> schema = options.find(FormatOptions.SCHEMA);
    if (schema.isEmpty()) {
      return options;
    }
    if (Schemas.column(schema.get(), RowJson.BAD_RECORD).isPresent()) {
      throw new UsageException(
          "The schema's %s would always be null: a bad line goes to _rescued_data, under that key. Drop the column, and look at _rescued_data."
              .formatted(RowJson.BAD_RECORD));
    }
    var mode = FormatOptions.SCHEMA_EVOLUTION_MODE;
    if (!given.isSet(mode)) {
      return options
          .with(mode.name(), Option.spelling(FormatOptions.Evolution.RESCUE))
          .with(FormatOptions.SCHEMA_IS_FIXED.name(), "true");
    }
    if (given.get(mode) == FormatOptions.Evolution.ADD_NEW_COLUMNS) {
      throw new UsageException(
          "schemaEvolutionMode=addNewColumns cannot change a schema that is given. Give its columns as schemaHints, with a schemaLocation, or drop the mode.");
    }
    return options;
  }

  /** With text columns for the folders that no option declares. As hints, they take no CSV cell. */
  SourceOptions withFolderColumns(Collection<String> names) {
    StructType known = Schemas.initial(engine);
    String added =
        ddl(
            names.stream()
                .filter(name -> Schemas.column(known, name).isEmpty())
                .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true)));
    String hints =
        engine.text(FormatOptions.SCHEMA_HINTS).map(given -> given + ", " + added).orElse(added);
    return added.isEmpty()
        ? this
        : new SourceOptions(folder, engine.with(FormatOptions.SCHEMA_HINTS.name(), hints));
  }

  private static String ddl(Stream<StructField> fields) {
    return fields
        .map(field -> QuotingUtils.quoteIdentifier(field.name()) + " " + field.dataType().sql())
        .collect(Collectors.joining(", "));
  }

  Optional<String> schemaLocation() {
    return engine.find(SCHEMA_LOCATION);
  }

  String rescuedDataColumn() {
    return engine.get(RESCUED_DATA_COLUMN);
  }

  /** The caller closes it. */
  Optional<Topic> newTopic() {
    return engine.find(SERVERS).map(servers -> new Topic(servers, engine.get(TOPIC), engine));
  }

  PathFilter filter() {
    return new PathFilter(folder, engine, List.of());
  }
}
