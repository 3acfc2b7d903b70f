package io.kelpline.engine.read;

/** A task ended in a way that any of its files may have caused, or none. */
public final class TaskCrashedException extends RuntimeException {
  private final Progress.Crashed crash;

  TaskCrashedException(Throwable cause) {
    super(cause);
    crash = Progress.Crashed.by(cause);
  }

  /** For one of several files that count together. */
  public TaskCrashedException(Progress.Crashed crash) {
    this.crash = crash;
  }

  /** Its processes died. */
  public TaskCrashedException(String how) {
    super(how);
    crash = new Progress.Crashed(Progress.Crashed.KILLS, /* conclusive= */ false);
  }

  public Progress.Crashed crash() {
    return crash;
  }
}
