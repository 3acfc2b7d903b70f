package io.kelpline.testkit;

import com.google.common.base.Suppliers;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;

/**
 * One SeaweedFS for each test JVM, with S3 and WebDAV. A test that kills a server starts its own.
 */
public final class SharedSeaweed {
  private static final Supplier<SeaweedServer> SERVER = Suppliers.memoize(SharedSeaweed::start);

  private static final Supplier<Map<String, String>> CATALOG =
      Suppliers.memoize(SharedSeaweed::makeCatalog);

  private SharedSeaweed() {}

  /** Kelpline's options for a table bucket's Iceberg catalog. */
  public static Map<String, String> catalog() {
    return CATALOG.get();
  }

  private static Map<String, String> makeCatalog() {
    try {
      return get().makeTableBucket("tables-lake");
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public static SeaweedServer get() {
    return SERVER.get();
  }

  private static SeaweedServer start() {
    try {
      Path data = Files.createTempDirectory("kelpline-seaweed");
      SeaweedServer server =
          SeaweedServer.start(
              SeaweedServer.find().orElseThrow(),
              data,
              SeaweedServer.Settings.filerOnly().withS3().withWebDav());
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, data)));
      return server;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void stop(SeaweedServer server, Path data) {
    server.close();
    try {
      MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
