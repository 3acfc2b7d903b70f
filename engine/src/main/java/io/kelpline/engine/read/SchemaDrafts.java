package io.kelpline.engine.read;

import com.google.common.cache.CacheBuilder;
import io.kelpline.core.options.Options;
import io.kelpline.formats.Format;
import io.kelpline.formats.Phase;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/** The wider layouts that files are read under before a commit gives one to the table. */
public final class SchemaDrafts {
  private record Widening(TableLayout from, StructType to) {}

  private final Options options;
  private final TableSink sink;
  // A format may make up new columns' physical names, and batches that want the same should agree.
  private final Map<Widening, TableLayout> recent =
      CacheBuilder.newBuilder().maximumSize(16).<Widening, TableLayout>build().asMap();

  public SchemaDrafts(Options options, TableSink sink) {
    this.options = options;
    this.sink = sink;
  }

  TableLayout widened(
      TableLayout layout, Collection<StructType> wanted, Format format, Phase phase) {
    StructType wider = Schemas.merge(layout.schema(), List.copyOf(wanted), options, format, phase);
    return recent.computeIfAbsent(
        new Widening(layout, wider), key -> sink.draftLayout(layout, wider));
  }

  /** The layout with which a table can take these files, if it can: its own, or a draft. */
  public Optional<TableLayout> fit(TableLayout table, Written written) {
    if (table.equals(written.base())) {
      return Optional.of(written.layout());
    }
    if (table.takesFilesOf(written.layout())) {
      return Optional.of(table);
    }
    if (written.layout().equals(written.base()) || isSpelledOtherwiseIn(table, written)) {
      return Optional.empty();
    }
    return Optional.of(
            widened(table, List.of(written.layout().schema()), written.format(), written.phase()))
        .filter(wider -> wider.takesFilesOf(written.layout()));
  }

  /** Whether the table has gained one of these files' new columns, as Order ID for order_id. */
  private boolean isSpelledOtherwiseIn(TableLayout table, Written written) {
    StructType own = written.layout().schema();
    StructType asOneBatch =
        Schemas.merge(
            written.base().schema(),
            List.of(table.schema(), own),
            options,
            written.format(),
            written.phase());
    return !Set.of(asOneBatch.fieldNames()).containsAll(List.of(own.fieldNames()));
  }
}
