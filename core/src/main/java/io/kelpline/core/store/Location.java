package io.kelpline.core.store;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A folder in some store, in one canonical spelling: a source, a table, a checkpoint or an archive.
 * Paths are text exactly as named: never a URI, never a glob.
 *
 * @param scheme {@code file}, {@code seaweedfs} or {@code s3a}; any of Hadoop's for a Spark query's
 *     checkpoint; {@code iceberg} for a table or a namespace in a catalog
 * @param addresses the {@code host:port} of each filer's HTTP port, or the bucket; none if local
 * @param path absolute and canonical, with no trailing slash unless it is {@code /}
 */
public record Location(String scheme, List<String> addresses, String path) implements Serializable {
  private static final String LOCAL = "file";
  private static final String FILER = "seaweedfs";
  private static final String FILER_PREFIX = FILER + "://";
  private static final String S3 = "s3a";
  private static final String CATALOG = "iceberg";
  private static final String CATALOG_PREFIX = CATALOG + ":";
  private static final Pattern S3_FOLDER = Pattern.compile("s3a://([\\w.-]+)(/.*[^/])/*");
  private static final Pattern LOCAL_PREFIX = Pattern.compile("^file:(//(?=/)|(?=/[^/]))");
  private static final int DEFAULT_PORT = 8888;

  public Location {
    addresses = List.copyOf(addresses);
  }

  /** A folder on these filers, or with none a local one. */
  public static Location of(List<String> filers, String path) {
    return new Location(filers.isEmpty() ? LOCAL : FILER, filers, path);
  }

  /** Reads {@code seaweedfs://host:port[,host:port]/path}, or the name of an existing folder. */
  public static Location parseSource(String text) {
    if (text.startsWith(FILER_PREFIX)) {
      return parseFiler(text);
    }
    if (!namesALocalPath(text)) {
      throw new UsageException(
          "SOURCE '%s' is neither seaweedfs://host:8888/path nor a local folder.".formatted(text));
    }
    Location source = parseLocal(text);
    Path folder = Path.of(source.path);
    if (!Files.isDirectory(folder)) {
      GlobAsSource.refuse(source, path -> Files.exists(Path.of(path)));
      throw new KelplineException(
          Files.exists(folder)
              ? "SOURCE %s is a file: name the folder that holds it.".formatted(text)
              : "SOURCE %s does not exist: create the folder, or check the path.".formatted(text));
    }
    return source;
  }

  /**
   * Reads the name of a folder that Kelpline writes to, which need not exist yet.
   *
   * @param role how errors name it, such as "TABLE"
   */
  public static Location parse(String role, String text) {
    if (namesALocalPath(text)) {
      return parseLocal(text);
    }
    if (text.startsWith(FILER_PREFIX)) {
      Location folder = parseFiler(text);
      if (folder.addresses.size() > 1) {
        throw new UsageException(
            "%s takes one filer address: for several filers, give their service's."
                .formatted(role));
      }
      return folder;
    }
    Matcher s3 = S3_FOLDER.matcher(text);
    if (s3.matches()) {
      return new Location(S3, List.of(s3.group(1)), s3.group(2));
    }
    throw new UsageException(
        "%s '%s' is not a local path, seaweedfs://host:8888/path or s3a://bucket/path."
            .formatted(role, text));
  }

  /** As {@link #parse}, or {@code iceberg:NAMESPACE.NAME}. */
  public static Location parseTable(String role, String text) {
    if (!text.startsWith(CATALOG_PREFIX)) {
      return parse(role, text);
    }
    List<String> names = Splitter.on('.').splitToList(text.substring(CATALOG_PREFIX.length()));
    if (!names.stream().allMatch(name -> name.matches("[^/\\p{Cntrl}]+"))) {
      throw new UsageException(
          "%s '%s' is not iceberg:NAMESPACE.NAME. The catalog's address goes into the option catalog.uri."
              .formatted(role, text));
    }
    return new Location(CATALOG, List.of(), "/" + String.join("/", names));
  }

  private static boolean namesALocalPath(String text) {
    return !text.isEmpty()
        && text.indexOf('\0') < 0
        && (LOCAL_PREFIX.matcher(text).find() || !text.matches("(?s)[A-Za-z][\\w+.-]*://.*"));
  }

  // The folder may not exist yet, so links are resolved in the part that does.
  private static Location parseLocal(String text) {
    try {
      return of(
          List.of(), new File(LOCAL_PREFIX.matcher(text).replaceFirst("")).getCanonicalPath());
    } catch (IOException e) {
      throw new KelplineException("Cannot resolve %s: %s.".formatted(text, Outages.describe(e)), e);
    }
  }

  private static Location parseFiler(String text) {
    List<String> parts =
        Splitter.on('/').limit(2).splitToList(text.substring(FILER_PREFIX.length()));
    String below = parts.size() > 1 ? parts.get(1) : "";
    String path = "/" + String.join("/", Splitter.on('/').omitEmptyStrings().split(below));
    if (!path.equals("/") && !isCanonical(path)) {
      throw new UsageException("'%s' has a . or .. in its path: write it out.".formatted(text));
    }
    return of(
        Splitter.on(',').splitToStream(parts.get(0)).map(a -> address(a, text)).toList(), path);
  }

  private static String address(String address, String text) {
    try {
      HostAndPort parsed = HostAndPort.fromString(address).withDefaultPort(DEFAULT_PORT);
      if (parsed.getHost().matches("[A-Za-z0-9._:-]+") && parsed.getPort() > 0) {
        return parsed.toString();
      }
    } catch (IllegalArgumentException e) {
      // Reported below, like any other address that is not one.
    }
    throw new UsageException(
        "'%s' has no valid filer address: write seaweedfs://host:8888/path.".formatted(text));
  }

  private static boolean isCanonical(String path) {
    // Asked several times for each file, so it is not split into segments.
    String ended = path + "/";
    return path.startsWith("/")
        && path.indexOf('\0') < 0
        && !ended.contains("//")
        && !ended.contains("/./")
        && !ended.contains("/../");
  }

  public boolean isLocal() {
    return scheme.equals(LOCAL);
  }

  /** Whether it names no folder, but a table or a namespace in a catalog. */
  public boolean isInCatalog() {
    return scheme.equals(CATALOG);
  }

  /** The parts of its path. */
  public List<String> names() {
    return Splitter.on('/').omitEmptyStrings().splitToList(path);
  }

  /** The store's name, as notices give it. */
  public String store() {
    return isLocal() ? LOCAL : scheme + "://" + String.join(",", addresses);
  }

  /**
   * Whether a notice's store can be this one. One filer goes by many names, so only kinds count.
   */
  public boolean isSameKindAs(String store) {
    return isLocal() ? store.equals(LOCAL) : store.startsWith(scheme + "://");
  }

  /** Whether the two are certainly in one store: both local, or at an address that they share. */
  public boolean sharesStoreWith(Location other) {
    return scheme.equals(other.scheme)
        && (addresses.isEmpty() || !Collections.disjoint(addresses, other.addresses));
  }

  /**
   * The path that this folder has in a source's store if that is the same SeaweedFS, which
   * addresses cannot rule out. It tells what to keep away from, never where to write.
   */
  public Optional<String> possiblePathIn(Location source) {
    if (isInCatalog() || isLocal() != source.isLocal()) {
      return Optional.empty();
    }
    return Optional.of(scheme.equals(S3) ? "/buckets/" + addresses.get(0) + path : path);
  }

  /** Another absolute path in the same store. */
  public Location withPath(String other) {
    return new Location(scheme, addresses, other);
  }

  public Location child(String name) {
    return withPath(prefix() + name);
  }

  /** The folder that holds this one. The root is its own. */
  public Location parent() {
    return withPath(path.substring(0, Math.max(1, path.lastIndexOf('/'))));
  }

  /** What every path in this folder starts with. */
  public String prefix() {
    return path.equals("/") ? path : path + "/";
  }

  /** Whether a path is canonical and lies strictly below this folder. */
  public boolean contains(String other) {
    return other.startsWith(prefix()) && isCanonical(other);
  }

  /** The part of a contained path below this folder. */
  public String relative(String other) {
    return other.substring(prefix().length());
  }

  @Override
  public String toString() {
    if (isInCatalog()) {
      return CATALOG_PREFIX + String.join(".", names());
    }
    return isLocal() ? path : store() + path;
  }
}
