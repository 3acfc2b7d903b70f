package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;

/**
 * All that the dashboard says of files by name. Each answer takes bounded work, and is empty until
 * the ledger is open. Behind this interface, a notifier needs none of the job's classes.
 */
public interface FileAnswers {
  String source();

  String table();

  /** The files that wait for a person, with their counts and the commands that help. */
  Optional<ObjectNode> unresolved();

  /**
   * What is known now of the path that a text spells, and of matching files that are on their way.
   *
   * @param also other paths to tell of
   */
  Optional<ObjectNode> file(String text, List<String> also);

  /**
   * The matches in one stretch of the history.
   *
   * @param after empty at first, then where the last answer says to go on
   */
  Optional<ObjectNode> search(String text, String after);

  /** The matches in the store that the history lacks. Only this asks the store. */
  Optional<ObjectNode> inStore(String text);
}
