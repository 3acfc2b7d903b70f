package io.kelpline.cli.command;

import io.kelpline.core.Outages;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.store.Location;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Where the demo's files arrive: on a real SeaweedFS if this machine has one, else in a folder. */
final class DemoZone implements AutoCloseable {
  private static final List<String> ITEMS = List.of("kelp", "nori", "dulse", "wakame", "kombu");

  private final Location source;
  private final @Nullable SeaweedServer server;
  private final HttpClient client =
      HttpClient.newBuilder()
          .proxy(HttpClient.Builder.NO_PROXY)
          .version(HttpClient.Version.HTTP_1_1)
          .build();
  private final Random random = new Random();
  private long orders;

  private DemoZone(Location source, @Nullable SeaweedServer server) {
    this.source = source;
    this.server = server;
  }

  static DemoZone open(ScratchFolder scratch, PrintWriter err) throws IOException {
    Optional<Path> weed = SeaweedServer.find();
    if (weed.isPresent()) {
      try {
        SeaweedServer server = SeaweedServer.start(weed.get(), scratch.resolve("seaweedfs"));
        Location source = Location.parseSource("seaweedfs://" + server.filerAddress() + "/landing");
        err.println("Store: a real SeaweedFS, " + source);
        return new DemoZone(source, server);
      } catch (IOException e) {
        err.printf("%s did not start: %s.%n", weed.get(), Outages.describe(e));
      }
    }
    Location source =
        Location.parseSource(Files.createDirectory(scratch.resolve("landing")).toString());
    err.printf(
        "Store: the local folder %s. With `weed` on the PATH, the demo uses SeaweedFS.%n", source);
    return new DemoZone(source, null);
  }

  Location source() {
    return source;
  }

  void write(int number) throws IOException, InterruptedException {
    var lines = new StringBuilder();
    for (int rows = 1 + random.nextInt(20); rows > 0; rows--) {
      lines.append(
          "{\"order\":%d,\"item\":\"%s\",\"quantity\":%d}\n"
              .formatted(++orders, ITEMS.get(random.nextInt(ITEMS.size())), 1 + random.nextInt(9)));
    }
    String path = source.prefix() + "orders-%04d.json".formatted(number);
    if (server == null) {
      Files.move(Files.writeString(Path.of(path + ".tmp"), lines), Path.of(path));
      return;
    }
    HttpRequest put =
        HttpRequest.newBuilder(URI.create("http://" + server.filerAddress() + path))
            .PUT(HttpRequest.BodyPublishers.ofString(lines.toString()))
            .build();
    int status = client.send(put, HttpResponse.BodyHandlers.discarding()).statusCode();
    if (status / 100 != 2) {
      throw new IOException("The demo's SeaweedFS answered %d to an upload".formatted(status));
    }
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
    }
  }
}
