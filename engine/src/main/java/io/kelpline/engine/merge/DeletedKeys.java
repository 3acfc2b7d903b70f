package io.kelpline.engine.merge;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.primitives.Ints;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * The files in {@code TABLE/_deleted_keys/EPOCH/} that count, oldest first. The ledger stores this
 * as JSON, and so it changes in the commit that takes the rows out.
 *
 * @param keys what they were written for. A table without rows can get others
 */
public record DeletedKeys(RowKeys keys, List<Part> parts) {
  static final String FOLDER = "_deleted_keys";
  private static final byte[] PARQUET_END = "PAR1".getBytes(StandardCharsets.US_ASCII);
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * One Parquet file.
   *
   * @param path within the folder
   * @param rows 0 if unknown
   * @param writtenAt in epoch milliseconds. None of its keys was deleted later
   */
  public record Part(String path, long size, long rows, long writtenAt) {
    DataFile file() {
      return new DataFile(path, Map.of(), size, "");
    }
  }

  public static DeletedKeys of(Optional<String> stored, RowKeys keys) {
    try {
      DeletedKeys read = stored.isEmpty() ? null : JSON.readValue(stored.get(), DeletedKeys.class);
      return read != null && read.keys.isSameAs(keys) ? read : new DeletedKeys(keys, List.of());
    } catch (JsonProcessingException e) {
      throw new DamagedCheckpointException("its list of deleted keys cannot be read", e);
    }
  }

  /**
   * For a ledger that is rebuilt: all files that are there, but for those that a kill cut short.
   */
  public static DeletedKeys found(TaskResources resources, RowKeys keys) throws IOException {
    List<Part> whole = new ArrayList<>();
    for (Part part : list(resources, Integer.MAX_VALUE)) {
      if (isWhole(resources, part)) {
        whole.add(part);
      }
    }
    return new DeletedKeys(keys, whole);
  }

  private static boolean isWhole(TaskResources resources, Part part) throws IOException {
    byte[] end = new byte[PARQUET_END.length];
    if (part.size <= end.length) {
      return false;
    }
    Path path = new Path(folder(resources), part.path);
    try (FSDataInputStream in = path.getFileSystem(resources.hadoop()).open(path)) {
      in.readFully(part.size - end.length, end);
    }
    return Arrays.equals(end, PARQUET_END);
  }

  public String json() {
    return JSON.valueToTree(this).toString();
  }

  /**
   * Deletes every other file, once this list is committed. A later epoch's are those of a driver
   * that has taken over since.
   */
  void deleteOthers(TaskResources resources, int epoch) throws IOException {
    Set<String> needed = parts.stream().map(Part::path).collect(Collectors.toSet());
    for (Part part : list(resources, epoch)) {
      if (!needed.contains(part.path)) {
        Path path = new Path(folder(resources), part.path);
        path.getFileSystem(resources.hadoop()).delete(path, false);
      }
    }
  }

  private static Path folder(TaskResources resources) {
    return HadoopSettings.path(resources.spec().besideTable().child(FOLDER));
  }

  private static List<Part> list(TaskResources resources, int lastEpoch) throws IOException {
    FileSystem fs = folder(resources).getFileSystem(resources.hadoop());
    List<Part> parts = new ArrayList<>();
    for (FileStatus folder : children(fs, folder(resources))) {
      Integer epoch = Ints.tryParse(folder.getPath().getName());
      if (epoch != null && epoch <= lastEpoch) {
        for (FileStatus file : children(fs, folder.getPath())) {
          String path = epoch + "/" + file.getPath().getName();
          if (DataFile.isOwn(path)) {
            parts.add(new Part(path, file.getLen(), 0, file.getModificationTime()));
          }
        }
      }
    }
    return parts;
  }

  private static List<FileStatus> children(FileSystem fs, Path folder) throws IOException {
    try {
      return List.of(fs.listStatus(folder));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }
}
