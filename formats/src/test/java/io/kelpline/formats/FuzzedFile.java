package io.kelpline.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzTarget.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Takes any bytes through a reader, and checks what holds for every format. */
public final class FuzzedFile {
  /** A few bytes can rightly give rows without end, so the caps are on this much work. */
  private static final int MOST_ROWS = 1_000;

  private static final int ROWS_A_STEP = 20;

  /** Checks the rows of a file that has loaded. */
  public interface RowCheck {
    Outcome of(Table table, MemoryFile file, List<String> rows) throws Exception;
  }

  private FuzzedFile() {}

  /** An IOException is a finding: no store fails here, and the engine would wait for ever. */
  public static Outcome read(
      Supplier<Table> tables, String name, byte[] bytes, Caps caps, RowCheck check)
      throws Exception {
    record Read(Table table, MemoryFile file, Table.Outcome outcome) {}
    Callable<Read> reading =
        () -> {
          Table table = tables.get();
          var file = new MemoryFile(name, bytes);
          look(table, file);
          table.watcher = new WorkLimit();
          try {
            return new Read(table, file, table.read(file));
          } catch (EnoughWork stopped) {
            return new Read(table, file, null);
          } finally {
            table.watcher = row -> {};
          }
        };
    Read read = caps.run(reading);
    assertThat(read.file().unclosed).as("streams left open").isNotPositive();
    if (read.outcome() == null) {
      return Outcome.UNCHECKED;
    } else if (read.outcome().result() instanceof ReadResult.Broken broken) {
      assertThat(broken.reason()).doesNotContain("a fault in Kelpline");
      return Outcome.REFUSED;
    } else if (read.outcome().result() instanceof ReadResult.Rows counts) {
      assertThat(counts.rows()).isEqualTo(read.outcome().rows().size());
      return check.of(read.table(), read.file(), read.outcome().rows());
    }
    return Outcome.REFUSED;
  }

  /** What the engine may ask before it reads. */
  private static void look(Table table, MemoryFile file) throws IOException {
    if (Format.isToldByContent(file.path())) {
      var unused = new ContentFormat(table.options).of(file);
    }
  }

  /** Where a file can be read in parts, they give the same rows. */
  public static Outcome sameInParts(Table table, MemoryFile file, List<String> rows)
      throws IOException {
    List<String> inParts = table.loadInParts(file, file.size() / 2 + 1);
    if (inParts != null) {
      assertThat(inParts).as("the rows in parts").isEqualTo(rows);
    }
    return Outcome.ACCEPTED;
  }

  private static final class EnoughWork extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final class WorkLimit implements RowSink {
    private int rowsLeft = MOST_ROWS;

    @Override
    public void accept(Object[] row) {
      spend(1);
    }

    @Override
    public void progressed() {
      spend(ROWS_A_STEP);
    }

    private void spend(int rows) {
      rowsLeft -= rows;
      if (rowsLeft < 0) {
        throw new EnoughWork();
      }
    }
  }
}
