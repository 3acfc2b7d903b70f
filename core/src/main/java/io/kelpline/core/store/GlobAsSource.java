package io.kelpline.core.store;

import com.google.common.base.CharMatcher;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.ShellWord;

/** Tells a glob that was given as SOURCE from a folder that merely has such a name. */
public final class GlobAsSource {
  private static final CharMatcher GLOB_SIGN = CharMatcher.anyOf("*?[{");

  /** Whether a folder is at a path. */
  public interface Folders<E extends Exception> {
    boolean has(String path) throws E;
  }

  private GlobAsSource() {}

  /** Refuses a source if a name in it reads as a glob, and no folder has that name. */
  public static <E extends Exception> void refuse(Location source, Folders<E> folders) throws E {
    String path = source.prefix();
    for (int sign = GLOB_SIGN.indexIn(path); sign >= 0; ) {
      int end = path.indexOf('/', sign);
      if (!folders.has(path.substring(0, end))) {
        throw refusal(source, path.lastIndexOf('/', sign));
      }
      sign = GLOB_SIGN.indexIn(path, end);
    }
  }

  private static UsageException refusal(Location source, int slash) {
    // Outside braces, a comma would start another glob.
    String glob = source.path().substring(slash + 1).replaceAll(",(?![^{]*})", "\\\\,");
    String last = glob.substring(glob.lastIndexOf('/') + 1);
    boolean mayNameFolders = !last.contains(".") && !last.matches("\\*+");
    return new UsageException(
        "SOURCE is a folder, and %s looks like a glob. Give SOURCE as %s, with -o %s. If it is a folder's name, create that folder first."
            .formatted(
                source,
                ShellWord.of(source.withPath(source.path().substring(0, slash + 1)).parent()),
                "pathGlobFilter="
                    + ShellWord.of(mayNameFolders ? glob + "," + glob + "/**" : glob)));
  }
}
