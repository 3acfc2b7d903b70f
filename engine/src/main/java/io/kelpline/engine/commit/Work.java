package io.kelpline.engine.commit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.engine.read.Written;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LoadedFile;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decisions that are committed together or not at all, since their rows share data files.
 *
 * @param written null if nothing was read
 * @param paced whether it waits for {@code minCommitInterval}. A small batch did before it was read
 * @param committed completed with false if its files have to be admitted again
 */
public record Work(
    List<Decision> decisions,
    @Nullable Written written,
    boolean paced,
    Instant readAt,
    CompletableFuture<Boolean> committed) {
  public Work(List<Decision> decisions, @Nullable Written written, boolean paced) {
    this(decisions, written, paced, Instant.now(), new CompletableFuture<>());
  }

  /** Waits for {@link #committed}. */
  @CanIgnoreReturnValue
  public boolean await() throws InterruptedException {
    try {
      return committed.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The paths whose records it writes. */
  List<String> paths() {
    return decisions.stream().flatMap(decision -> decision.update().paths()).toList();
  }

  List<DataFile> files() {
    return written == null ? List.of() : written.files();
  }

  /** Whether a file was read as the format: into new rows, or as those that a rebuild found. */
  boolean hasContent() {
    return written != null && decisions.stream().anyMatch(each -> each.update().hasContent());
  }

  Stream<LoadedFile> sources() {
    return decisions.stream().flatMap(decision -> decision.update().withRows()).map(LoadedFile::of);
  }

  Stream<RowSet> removed() {
    return decisions.stream().flatMap(decision -> decision.update().removed().stream());
  }

  long bytes() {
    return decisions.stream().mapToLong(decision -> decision.update().bytes()).sum();
  }
}
