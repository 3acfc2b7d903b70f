package io.kelpline.formats;

import io.kelpline.formats.schema.Names;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/**
 * Which of a file's top-level columns a query wants. A reader skips the others: they get no type,
 * and neither their names nor their values are kept anywhere.
 */
public final class ColumnChoice {
  /** For a table that takes its files as they are. */
  public static final ColumnChoice ALL =
      new ColumnChoice(List.of(), List.of(), Set.of(), true, false, new StructType());

  private final List<String> names;
  private final Set<String> read;
  private final Set<String> dropped;
  private final Set<String> hidden;
  private final boolean readsOthers;
  private final boolean withholds;
  private final StructType input;

  /**
   * @param read they become columns in every evolution mode
   * @param dropped named only to be left out
   * @param hidden of both, those whose values must not show as they are
   * @param readsOthers whether a column that is not named is read
   * @param withholds whether any value must not show, so that no reason may quote the file
   * @param input the known columns, with the new fields that it names at any depth
   */
  public ColumnChoice(
      Collection<String> read,
      Collection<String> dropped,
      Collection<String> hidden,
      boolean readsOthers,
      boolean withholds,
      StructType input) {
    names = Stream.concat(read.stream(), dropped.stream()).toList();
    this.read = keys(read);
    this.dropped = keys(dropped);
    this.hidden = keys(hidden);
    this.readsOthers = readsOthers;
    this.withholds = withholds;
    this.input = input;
  }

  private static Set<String> keys(Collection<String> names) {
    return names.stream().map(Names::key).collect(Collectors.toUnmodifiableSet());
  }

  /** As the query spells them. */
  public List<String> names() {
    return names;
  }

  public boolean skips(String column) {
    return readsOthers
        ? !dropped.isEmpty() && dropped.contains(Names.key(column))
        : !read.contains(Names.key(column));
  }

  public boolean expects(String column) {
    return !read.isEmpty() && read.contains(Names.key(column));
  }

  public StructType input() {
    return input;
  }

  public boolean hides(String column) {
    return !hidden.isEmpty() && hidden.contains(Names.key(column));
  }

  public boolean readsOthers() {
    return readsOthers;
  }

  public boolean withholds() {
    return withholds;
  }
}
