package io.kelpline.cli.find;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import io.kelpline.core.options.Glob;
import io.kelpline.core.store.Location;
import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a user has typed or pasted to name a file: a path in any spelling, or a part of one. */
public final class Sought {
  private static final Pattern ADDRESS =
      Pattern.compile("(?is)(file|seaweedfs|https?|s3a?):(?://([^/]*))?(/.*)");
  private static final Pattern QUOTED = Pattern.compile("(?s)([\"'`])(.+)\\1");
  private static final CharMatcher SPACE = CharMatcher.whitespace();

  private final Location source;
  private final String typed;
  private final String text;
  private final List<String> readings;
  private final List<String> paths;
  private final String part;

  public Sought(String typed, Location source) {
    this.source = source;
    this.typed = typed;
    Matcher quoted = QUOTED.matcher(SPACE.trimFrom(typed));
    text = quoted.matches() ? quoted.group(2) : SPACE.trimFrom(typed);
    // A name can have a space at its end, so the text as typed goes first.
    readings =
        Stream.of(typed, text)
            .flatMap(this::readings)
            .map(com.google.common.io.Files::simplifyPath)
            .flatMap(this::withLinksResolved)
            .distinct()
            .toList();
    paths = readings.stream().filter(source::contains).toList();
    part = text.toLowerCase(Locale.ROOT);
  }

  private Stream<String> readings(String spelling) {
    Matcher address = ADDRESS.matcher(spelling);
    if (address.matches()) {
      return ofAddress(
          address.group(1).toLowerCase(Locale.ROOT), address.group(2), address.group(3));
    }
    if (spelling.startsWith("/")) {
      return Stream.of(spelling);
    }
    // Also from a folder above SOURCE, as in "in/a.csv" or "bucket/key".
    List<String> all = new ArrayList<>(List.of(source.prefix() + spelling));
    for (Location above = source; !above.path().equals("/"); ) {
      above = above.parent();
      all.add(above.prefix() + spelling);
    }
    return all.stream();
  }

  /** One filer goes by many names, so its host says nothing. */
  private Stream<String> ofAddress(String scheme, @Nullable String host, String path) {
    if (scheme.startsWith("s3")) {
      return Stream.of("/buckets/" + host + path);
    }
    if (!scheme.startsWith("http")) {
      return Stream.of(path, decoded(path));
    }
    // Of a filer or WebDAV, or of an S3 gateway with the bucket in the path or in the host.
    String key = decoded(path.replaceFirst("(?s)[?#].*", ""));
    String bucket = String.valueOf(host).replaceFirst("(?s)[.:].*", "");
    return Stream.of(key, "/buckets" + key, "/buckets/" + bucket + key);
  }

  private static String decoded(String path) {
    try {
      return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return path;
    }
  }

  /** SOURCE is known by its real path, and users may know it through a link. */
  private Stream<String> withLinksResolved(String path) {
    if (!source.isLocal() || source.contains(path) || !text.matches("(?is)(/|file:).*")) {
      return Stream.of(path);
    }
    int slash = path.lastIndexOf('/');
    try {
      return Stream.of(
          path, new File(path.substring(0, slash + 1)).getCanonicalPath() + path.substring(slash));
    } catch (IOException noSuchWay) {
      return Stream.of(path);
    }
  }

  /** The paths below SOURCE that it may mean, likeliest first. */
  public List<String> paths() {
    return paths;
  }

  /** Whether a path is one of those, or has the text in its part below SOURCE, in any case. */
  public boolean matches(String path) {
    if (!path.startsWith(source.prefix())) {
      return false;
    }
    return path.substring(source.prefix().length() - 1).toLowerCase(Locale.ROOT).contains(part)
        || paths.stream()
            .anyMatch(meant -> path.equals(meant) || (isAPath() && path.startsWith(meant)));
  }

  /** Whether it cannot be a mere part of a name. */
  private boolean isAPath() {
    return text.matches("(?s)\\.{0,2}/.*") || ADDRESS.matcher(text).matches();
  }

  /** A glob for {@code --path}: the text itself, unless it is another spelling of a known path. */
  public String asGlob(Predicate<String> isKnown) {
    boolean isPlain = typed.equals(text) && !isAPath() && !text.matches("(?s).*/\\.{0,2}/.*");
    return isPlain
        ? typed
        : paths.stream().filter(isKnown).findFirst().map(Glob::escape).orElse(typed);
  }

  /** For when nothing matches. Unless the store has answered, it may have such a file. */
  public String noMatch(boolean storeAnswered) {
    if (!isAPath()) {
      return "No known name below SOURCE contains “%s”.".formatted(text);
    }
    if (readings.contains(source.path())) {
      return "That is SOURCE itself. Give a name below it, or a part of one.";
    }
    if (paths.isEmpty()) {
      return "%s is outside SOURCE, which is %s.".formatted(text, source);
    }
    String path = Iterables.getLast(paths);
    return storeAnswered
        ? "There is no file at %s, and none that the history remembers.".formatted(path)
        : "The history has nothing of %s.".formatted(path);
  }
}
