package io.kelpline.tables.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import io.kelpline.core.KelplineException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;
import org.apache.iceberg.TableMetadata;

/**
 * Decides between Kelpline's writers where a catalog may not. Each first writes its whole commit
 * into a note that is named after its base, and created exclusively. Whoever finds a note sends
 * that commit in place of their own. So the catalog only ever gets one commit for a base, and it
 * does no harm if it takes that one twice.
 */
final class CommitNotes {

  // A stalled catalog could take the table back past some, which are then sent again.
  private static final int KEPT = 30;

  private final MetadataFiles files;
  private final Deque<Path> recent = new ArrayDeque<>();

  CommitNotes(MetadataFiles files) {
    this.files = files;
  }

  /** False if there is a note for this base already. */
  synchronized boolean tryWrite(TableMetadata base, List<MetadataUpdate> commit)
      throws IOException {
    Path note = after(base);
    String lines =
        commit.stream().map(MetadataUpdateParser::toJson).collect(Collectors.joining("\n"));
    try {
      files.requireExclusive(base);
      files.createExclusively(note, lines.getBytes(UTF_8));
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (MetadataFiles.NotExclusiveException e) {
      throw new KelplineException(
          e.getMessage()
              + " Or, unless the catalog is that of a SeaweedFS before 4.42, set atomicCatalog=true.",
          e);
    }
    recent.add(note);
    if (recent.size() > KEPT) {
      Path oldest = recent.remove();
      MetadataStore.inBackground(() -> files.delete(oldest));
    }
    return true;
  }

  /** The table as the commit that is noted for this base would leave it. */
  Optional<TableMetadata> notedOn(TableMetadata base) throws IOException {
    Path note = after(base);
    String lines;
    try (InputStream in = files.fileSystem(note).open(note)) {
      lines = new String(in.readAllBytes(), UTF_8);
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
    TableMetadata.Builder next = TableMetadata.buildFrom(base);
    lines.lines().map(MetadataUpdateParser::fromJson).forEach(update -> update.applyTo(next));
    return Optional.of(next.build());
  }

  /** For a commit that the catalog has refused. */
  void withdraw(TableMetadata base) throws IOException {
    files.delete(after(base));
  }

  /** Named after all that a commit may require of its base. Every release must agree on it. */
  private static Path after(TableMetadata base) {
    String name =
        Joiner.on('_')
            .join(
                base.lastSequenceNumber(),
                MetadataStore.currentSnapshotId(base),
                base.currentSchemaId(),
                base.lastColumnId(),
                base.defaultSpecId(),
                base.lastAssignedPartitionId(),
                base.formatVersion());
    return new Path(new OwnFiles(base).note("after-" + name));
  }
}
