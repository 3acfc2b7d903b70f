package io.kelpline.engine.read;

import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.transform.Transform;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;

/**
 * What tasks of one pipeline share within a JVM: its store's connections and Hadoop's settings. It
 * is a small handle that travels with each task.
 */
public record TaskResources(UUID id, PipelineSpec spec) implements Serializable, AutoCloseable {
  private record Shared(FileStore store, Configuration hadoop) {}

  /** The handles that this JVM has made, and will close. */
  private static final Set<UUID> OWN = ConcurrentHashMap.newKeySet();

  private static final Map<UUID, Shared> OPEN = new ConcurrentHashMap<>();

  /** An executor never hears of a pipeline's end, so all its starts use the same connections. */
  private static final Map<PipelineSpec, Shared> OPEN_FOR_OTHERS = new ConcurrentHashMap<>();

  public static TaskResources of(PipelineSpec spec) {
    UUID id = UUID.randomUUID();
    OWN.add(id);
    return new TaskResources(id, spec);
  }

  /** With a store that this JVM has opened, and that closing this closes. */
  public static TaskResources of(PipelineSpec spec, FileStore store) {
    TaskResources resources = of(spec);
    OPEN.put(resources.id, new Shared(store, HadoopSettings.of(spec.options())));
    return resources;
  }

  public FileStore store() {
    return shared().store();
  }

  public Configuration hadoop() {
    return shared().hadoop();
  }

  public DataFiles dataFiles(TableLayout layout) {
    return new DataFiles(
        spec.table(), hadoop(), layout, spec.options().get(IngestOptions.COMPRESSION));
  }

  /** Empty unless the pipeline has one. */
  Optional<Transform> transform() {
    return Transform.of(spec.options());
  }

  public KeptFiles keptFiles() {
    return new KeptFiles(spec.besideTable(), hadoop());
  }

  /** A version's bytes. A held one's are those that were kept, unless someone has deleted them. */
  StoredBytes.Source bytesOf(Load load) {
    StoredFile file = load.file();
    return (from, to) -> {
      Optional<InputStream> kept =
          load.terms().held() == null ? Optional.empty() : keptFiles().read(file, from, to);
      return kept.isPresent() ? kept.get() : store().read(file, from, to, load.pin());
    };
  }

  private Shared shared() {
    return OWN.contains(id)
        ? OPEN.computeIfAbsent(id, unused -> open(spec))
        : OPEN_FOR_OTHERS.computeIfAbsent(spec, TaskResources::open);
  }

  private static Shared open(PipelineSpec spec) {
    return new Shared(spec.openStore(), HadoopSettings.of(spec.options()));
  }

  /** Closes what this JVM has open. */
  @Override
  public void close() {
    OWN.remove(id);
    Shared shared = OPEN.remove(id);
    if (shared != null) {
      shared.store().close();
    }
  }
}
