package io.kelpline.crash;

import com.sun.jdi.BooleanValue;
import com.sun.jdi.ClassNotLoadedException;
import com.sun.jdi.ClassType;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.InvalidTypeException;
import com.sun.jdi.InvocationException;
import com.sun.jdi.Method;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.ThreadReference;
import java.util.List;
import java.util.Optional;

/** What one of a driver's many threads is busy with, told by the first argument at a site. */
enum Activity {
  COMMITTING_ROWS,
  READING_LARGE_FILE;

  /** Whether a thread that enters this site has left what it did before. */
  static boolean isDecidedAt(Site site) {
    return site == Site.COMMIT_BEGUN || site == Site.PARSE_BEGUN;
  }

  /** Empty for a commit without data files, and for a small file. */
  static Optional<Activity> of(ThreadReference thread, Site site) {
    try {
      var argument = (ObjectReference) thread.frame(0).getArgumentValues().get(0);
      if (site == Site.PARSE_BEGUN) {
        return field(argument, "part").map(part -> READING_LARGE_FILE);
      }
      ObjectReference adds = field(argument, "adds").orElseThrow();
      Method isEmpty = ((ClassType) adds.referenceType()).concreteMethodByName("isEmpty", "()Z");
      var empty =
          (BooleanValue)
              adds.invokeMethod(thread, isEmpty, List.of(), ObjectReference.INVOKE_SINGLE_THREADED);
      return empty.value() ? Optional.empty() : Optional.of(COMMITTING_ROWS);
    } catch (IncompatibleThreadStateException
        | InvalidTypeException
        | ClassNotLoadedException
        | InvocationException e) {
      throw new IllegalStateException("Cannot read the argument at " + site, e);
    }
  }

  private static Optional<ObjectReference> field(ObjectReference owner, String name) {
    return Optional.ofNullable(
        (ObjectReference) owner.getValue(owner.referenceType().fieldByName(name)));
  }
}
