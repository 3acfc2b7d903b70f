package io.kelpline.testkit;

import com.google.common.collect.Streams;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.rest.RESTCatalog;

/** Opens a table as another engine would, with none of Kelpline's code. */
public final class StockIceberg {

  private static final Map<Map<String, String>, RESTCatalog> CATALOGS = new ConcurrentHashMap<>();

  private StockIceberg() {}

  /**
   * Throws if there is none.
   *
   * @param options Kelpline's, for a table in a catalog
   */
  public static Table open(Location table, Options options, Configuration hadoop) {
    return table.isInCatalog()
        ? catalog(options, hadoop).loadTable(nameOf(table))
        : new HadoopTables(hadoop).load(table.isLocal() ? "file://" + table : table.toString());
  }

  public static TableIdentifier nameOf(Location table) {
    return TableIdentifier.of(table.names().toArray(String[]::new));
  }

  public static RESTCatalog catalog(Options options, Configuration hadoop) {
    return CATALOGS.computeIfAbsent(
        options.under("catalog."),
        given -> {
          Map<String, String> properties = new HashMap<>(given);
          properties.put("rest.signing-region", "us-east-1");
          properties.put("rest.access-key-id", SeaweedServer.S3_ACCESS_KEY);
          properties.put("rest.secret-access-key", SeaweedServer.S3_SECRET_KEY);
          properties.put("rest.client.max-retries", "1");
          properties.put("rest-metrics-reporting-enabled", "false");
          properties.put("io-impl", HadoopFileIO.class.getName());
          var catalog = new RESTCatalog();
          catalog.setConf(hadoop);
          catalog.initialize("stock", properties);
          return catalog;
        });
  }

  /** Some columns of each row, joined with |. */
  public static List<String> cells(Table table, String... columns) throws IOException {
    try (var rows = IcebergGenerics.read(table).select(columns).build()) {
      return Streams.stream(rows)
          .map(
              row ->
                  Stream.of(columns)
                      .map(column -> String.valueOf(row.getField(column)))
                      .collect(Collectors.joining("|")))
          .toList();
    }
  }
}
