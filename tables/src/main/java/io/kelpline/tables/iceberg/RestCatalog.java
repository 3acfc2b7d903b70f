package io.kelpline.tables.iceberg;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.kelpline.core.Outages;
import io.kelpline.core.RefusedException;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.tables.TableOptions;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The REST catalog that the {@code catalog.*} options describe, with its errors in plain words. */
final class RestCatalog {

  private static final Logger LOG = LoggerFactory.getLogger(RestCatalog.class);
  private static final Pattern SECRET =
      Pattern.compile("(?i)secret|password|token$|credential$|access-key|^header\\.");
  private static final SessionCatalog.SessionContext SESSION =
      SessionCatalog.SessionContext.createEmpty();

  // A client has a pool of connections, and renews its token. All tables of a process share it.
  private static final Map<Map<String, String>, RESTSessionCatalog> CLIENTS =
      new ConcurrentHashMap<>();

  private final Map<String, String> given;
  private final String uri;

  RestCatalog(Options options) {
    given = options.under(TableOptions.CATALOG);
    uri = given.getOrDefault("uri", "");
    if (!uri.matches("https?://[^\\s@/]+(/\\S*)?")) {
      throw new UsageException(
          "A table in a catalog needs the option catalog.uri, an address without a password such as http://seaweedfs-s3:8181. Options of the catalog are never remembered: give them again, or the YAML file with -c.");
    }
    if (!given.getOrDefault("type", "rest").equalsIgnoreCase("rest")) {
      throw new UsageException(
          "catalog.type can only be rest: drop it, and give the address of a REST catalog.");
    }
  }

  /** Empty if there is no such table. */
  Optional<TableOperations> open(TableIdentifier table) throws IOException {
    return call(
        client -> {
          try {
            return Optional.of(
                ((HasTableOperations) client.loadTable(SESSION, table)).operations());
          } catch (NoSuchTableException | NoSuchNamespaceException e) {
            return Optional.empty();
          }
        });
  }

  /** A warehouse that is not there looks like one without that table or namespace. */
  void requireWarehouse(Namespace wanted) throws IOException {
    var unused =
        call(
            client ->
                exists(client, wanted)
                    || client.listNamespaces(SESSION, Namespace.empty()).isEmpty());
  }

  private static boolean exists(RESTSessionCatalog client, Namespace namespace) {
    return client.namespaceExists(SESSION, namespace);
  }

  List<String> tablesIn(Namespace namespace) throws IOException {
    return call(
        client ->
            exists(client, namespace)
                ? Lists.transform(client.listTables(SESSION, namespace), TableIdentifier::name)
                : List.of());
  }

  /** Makes its namespace too. */
  void create(
      TableIdentifier table, Schema schema, PartitionSpec spec, Map<String, String> properties)
      throws IOException {
    var unused =
        call(
            client -> {
              createIfAbsent(client, table.namespace());
              return client
                  .buildTable(SESSION, table, schema)
                  .withPartitionSpec(spec)
                  .withProperties(new HashMap<>(properties))
                  .create();
            });
  }

  private static void createIfAbsent(RESTSessionCatalog client, Namespace namespace) {
    try {
      if (!exists(client, namespace)) {
        client.createNamespace(SESSION, namespace, new HashMap<>());
        LOG.info("Made the namespace {} in the catalog.", namespace);
      }
    } catch (AlreadyExistsException e) {
      LOG.debug("Another start has made {}", namespace);
    }
  }

  /** The catalog has answered that the table is no longer as the commit expects. */
  static final class OvertakenException extends IOException {
    OvertakenException(String message) {
      super(message);
    }
  }

  /** The catalog will never take this request. */
  static final class RejectedException extends RefusedException {
    private RejectedException(String message) {
      super(message);
    }
  }

  /** Its errors have no causes, which could quote a secret. */
  <T> T call(Function<RESTSessionCatalog, T> request) throws IOException {
    RESTSessionCatalog earlier = CLIENTS.get(given);
    try {
      return request.apply(CLIENTS.computeIfAbsent(given, RestCatalog::connect));
    } catch (CommitFailedException | AlreadyExistsException | NoSuchTableException e) {
      throw new OvertakenException(about("says", e));
    } catch (NotAuthorizedException | ForbiddenException e) {
      if (e instanceof NotAuthorizedException && earlier != null) {
        // A client that has once failed to renew its token never tries again.
        CLIENTS.remove(given, earlier);
        IOUtils.closeQuietly(earlier);
        throw new IOException(about("wants a new login", e));
      }
      throw new RefusedException(
          about("refuses these credentials", e)
              + ". For SigV4, check catalog.rest.auth.type and the catalog.s3.* keys; for OAuth2, catalog.credential or catalog.token");
    } catch (BadRequestException
        | IllegalArgumentException
        | UnsupportedOperationException
        | NoSuchNamespaceException
        | NoSuchWarehouseException e) {
      throw new RejectedException(
          about("refuses the request", e) + ". Check the table's name and the catalog.* options");
    } catch (RESTException
        | CommitStateUnknownException
        | UncheckedIOException
        | IllegalStateException e) {
      throw new IOException(
          about("fails", e)
              + ". Check the table's name, catalog.uri, and catalog.prefix or catalog.warehouse");
    }
  }

  private String about(String verb, RuntimeException failure) {
    String cause = Outages.describe(Throwables.getRootCause(failure));
    for (var property : given.entrySet()) {
      if (SECRET.matcher(property.getKey()).find()) {
        // A credential is an id and a secret, with a colon between them.
        for (String part : Splitter.on(':').omitEmptyStrings().split(property.getValue())) {
          cause =
              cause.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(part) + "(?!\\p{Alnum})", "***");
        }
      }
    }
    return "the catalog at %s %s: %s".formatted(uri, verb, Ascii.truncate(cause, 300, "..."));
  }

  private static RESTSessionCatalog connect(Map<String, String> given) {
    var client =
        new RESTSessionCatalog(
            config ->
                HTTPClient.builder(config)
                    .uri(config.get("uri"))
                    .withHeaders(RESTUtil.configHeaders(config))
                    .build(),
            // Never used: Kelpline reaches the files as it reaches any others.
            (session, config) -> new HadoopFileIO(new Configuration(false)));
    try {
      client.initialize("kelpline", withDefaults(given));
    } catch (RuntimeException e) {
      IOUtils.closeQuietly(client);
      throw e;
    }
    return client;
  }

  private static Map<String, String> withDefaults(Map<String, String> given) {
    Map<String, String> all = new HashMap<>();
    // Its own retries would hide an outage for minutes, and Kelpline retries in any case.
    all.put("rest.client.max-retries", "1");
    all.put("rest.client.connection-timeout-ms", "10000");
    all.put("rest.client.socket-timeout-ms", "60000");
    all.put("rest-metrics-reporting-enabled", "false");
    if (given.containsKey("s3.endpoint") || given.containsKey("client.region")) {
      all.put(
          "rest.signing-region",
          given.getOrDefault("client.region", HadoopSettings.DEFAULT_REGION));
    }
    if (!given.containsKey("rest.access-key-id")) {
      for (String key : List.of("access-key-id", "secret-access-key", "session-token")) {
        Optional.ofNullable(given.get("s3." + key))
            .ifPresent(value -> all.put("rest." + key, value));
      }
    }
    all.putAll(given);
    return all;
  }
}
