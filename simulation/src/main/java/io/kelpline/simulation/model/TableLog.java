package io.kelpline.simulation.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;

/** A table's versions, read in their order with none of Kelpline's code. */
interface TableLog {
  /** The file whose creation commits a version. They count from 0. */
  Path commitOf(int version);

  List<Path> dataFilesOf(int version) throws IOException;

  /** Delta's log. */
  final class Delta implements TableLog {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path table;
    private final Set<Path> live = new LinkedHashSet<>();

    Delta(Path table) {
      this.table = table;
    }

    @Override
    public Path commitOf(int version) {
      return table.resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", version));
    }

    @Override
    public List<Path> dataFilesOf(int version) throws IOException {
      for (String line : Files.readAllLines(commitOf(version))) {
        JsonNode action = JSON.readTree(line);
        if (action.has("add")) {
          live.add(fileOf(action.get("add")));
        } else if (action.has("remove")) {
          live.remove(fileOf(action.get("remove")));
        }
      }
      return List.copyOf(live);
    }

    private Path fileOf(JsonNode action) {
      return table.resolve(URI.create(action.get("path").asText()).getPath());
    }
  }

  /** Iceberg's metadata files. */
  final class Iceberg implements TableLog {
    private final Path table;
    private final FileIO io;
    private final Map<String, List<Path>> byManifest = new HashMap<>();

    Iceberg(Path table, Configuration hadoop) {
      this.table = table;
      io = new HadoopFileIO(hadoop);
    }

    @Override
    public Path commitOf(int version) {
      return table.resolve("metadata/v" + (version + 1) + ".metadata.json");
    }

    @Override
    public List<Path> dataFilesOf(int version) throws IOException {
      TableMetadata metadata = TableMetadataParser.fromJson(Files.readString(commitOf(version)));
      Snapshot snapshot = metadata.currentSnapshot();
      List<Path> files = new ArrayList<>();
      for (ManifestFile manifest :
          snapshot == null ? List.<ManifestFile>of() : snapshot.dataManifests(io)) {
        List<Path> listed = byManifest.get(manifest.path());
        if (listed == null) {
          listed = read(manifest, metadata);
          byManifest.put(manifest.path(), listed);
        }
        files.addAll(listed);
      }
      return files;
    }

    private List<Path> read(ManifestFile manifest, TableMetadata metadata) throws IOException {
      List<Path> listed = new ArrayList<>();
      try (var entries = ManifestFiles.read(manifest, io, metadata.specsById())) {
        for (DataFile file : entries) {
          listed.add(Path.of(new org.apache.hadoop.fs.Path(file.location()).toUri().getPath()));
        }
      }
      return listed;
    }
  }
}
