package io.kelpline.engine.operate;

import io.kelpline.core.Outages;
import io.kelpline.core.RefusedException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.engine.read.ReadCost;
import io.kelpline.engine.read.StoredBytes;
import io.kelpline.formats.Drift;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.Format;
import io.kelpline.formats.Part;
import io.kelpline.formats.Phase;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.Schemas;
import io.kelpline.notifier.Completion;
import io.kelpline.notifier.PathFilter;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The schema that a source's first complete files would give a new table, for a query that must
 * know its columns before it starts.
 *
 * @param schema empty if no file would load
 * @param obstacle why one of the files would not, if there is such a file
 */
public record SchemaSample(
    Optional<Format> format, Optional<StructType> schema, Optional<String> obstacle) {
  private static final int MOST_FILES = 1_000;
  private static final long MOST_BYTES = 32L << 20;
  private static final long MOST_ROWS_OF_A_FILE = 100_000;
  private static final int MOST_ROUNDS = 6;

  /** Stops a read that has seen enough. */
  private static final class EnoughException extends IOException {}

  /** It waits one quiet period if any of those files is that new. */
  public static SchemaSample of(FileStore store, PathFilter filter, Options options)
      throws IOException, InterruptedException {
    List<StoredFile> files = complete(store, filter, options);
    var first = new FirstFiles(files, store, options, Optional.empty());
    var sampler = new Sampler(options);
    long bytes = 0;
    for (StoredFile file : files) {
      Optional<Format> format = first.formatOf(file.path());
      if (format.isEmpty()) {
        first.refusal(file.path()).ifPresent(reason -> sampler.leaveOut(file.path(), reason));
      } else if (bytes < MOST_BYTES && sampler.fetch(store, file, format.get())) {
        bytes += Math.min(file.size(), MOST_BYTES / 8);
      }
    }
    Optional<StructType> schema = sampler.schema();
    return new SchemaSample(sampler.format(), schema, Optional.ofNullable(sampler.obstacle));
  }

  private static List<StoredFile> complete(FileStore store, PathFilter filter, Options options)
      throws IOException, InterruptedException {
    List<StoredFile> complete = new ArrayList<>();
    Consumer<Notice> collect =
        notice -> {
          if (notice instanceof Notice.File file) {
            complete.add(file.file());
          }
        };
    var completion = new Completion(store, filter, options, Clock.systemUTC(), collect, () -> 1);
    for (StoredFile file : FirstFiles.find(store, filter, MOST_FILES)) {
      completion.offer(file);
    }
    var unusedChanging = completion.finish();
    complete.sort(Comparator.comparing(StoredFile::path));
    return complete;
  }

  /** Reads files as one batch, in which only those that load have a say. */
  private static final class Sampler {
    private final Options options;
    private final Set<FileBytes> sound = new LinkedHashSet<>();
    private @Nullable Format format;
    private @Nullable String obstacle;
    private boolean anyRows;

    Sampler(Options options) {
      this.options = options;
    }

    Optional<Format> format() {
      return Optional.ofNullable(format);
    }

    boolean fetch(FileStore store, StoredFile file, Format its) throws IOException {
      try {
        sound.add(StoredBytes.fetchedIfSmall(store, file));
        format = its;
        return true;
      } catch (VersionGoneException | RefusedException e) {
        leaveOut(file.path(), Outages.describe(e) + ".");
        return false;
      }
    }

    void leaveOut(String path, String reason) {
      obstacle = "%s would not load: %s".formatted(path, reason);
    }

    Optional<StructType> schema() throws IOException {
      StructType schema = null;
      while (schema == null && format != null) {
        schema = widened(format);
      }
      return Optional.ofNullable(schema).filter(any -> anyRows);
    }

    /** Null if a file that had asked for columns then failed. */
    private @Nullable StructType widened(Format its) throws IOException {
      anyRows = false;
      StructType schema = Schemas.initial(options);
      List<FileBytes> pending = List.copyOf(sound);
      for (int round = 0; round < MOST_ROUNDS && !pending.isEmpty(); round++) {
        var reader = new RowReader(options, its, schema, Phase.FIRST_BATCH);
        Map<FileBytes, StructType> wanted = new LinkedHashMap<>();
        int before = sound.size();
        for (FileBytes file : pending) {
          read(reader, file).ifPresent(columns -> wanted.put(file, columns));
        }
        if (round > 0 && sound.size() < before) {
          return null;
        }
        schema =
            Schemas.merge(schema, List.copyOf(wanted.values()), options, its, Phase.FIRST_BATCH);
        pending = List.copyOf(wanted.keySet());
      }
      return schema;
    }

    /** Gives the columns that the file wants, if any. */
    private Optional<StructType> read(RowReader reader, FileBytes file) throws IOException {
      var rows = new AtomicLong();
      RowSink counter =
          row -> {
            if (rows.incrementAndGet() > MOST_ROWS_OF_A_FILE) {
              throw new EnoughException();
            }
          };
      String fault;
      try {
        Drift drift = ReadCost.isSmall(file.size()) ? Drift.FULL : Drift.SAMPLE;
        ReadResult result = reader.read(file, new Part(0, file.size()), drift, counter);
        if (result instanceof ReadResult.NeedsSchema needs) {
          anyRows = true;
          return Optional.of(needs.wanted());
        } else if (result instanceof ReadResult.Rows read) {
          anyRows |= read.rows() > 0;
          return Optional.empty();
        }
        fault =
            result instanceof ReadResult.Broken broken
                ? broken.reason()
                : ((ReadResult.OtherFormat) result).reason();
      } catch (EnoughException e) {
        anyRows = true;
        return Optional.empty();
      } catch (VersionGoneException | RefusedException | OutOfMemoryError e) {
        fault = Outages.describe(e) + ".";
      }
      sound.remove(file);
      leaveOut(file.path(), fault);
      return Optional.empty();
    }
  }
}
