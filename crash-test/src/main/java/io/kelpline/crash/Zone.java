package io.kelpline.crash;

import static java.net.HttpURLConnection.HTTP_MULT_CHOICE;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * The source folder over a filer's HTTP port. After an {@link IOException}, a request may have
 * taken effect or not.
 */
final class Zone {
  private static final byte[] NOTHING = {};
  private static final int MOST_LISTED = 1_000_000;
  private static final long FOLDER_BIT = 1L << 31;

  private final HttpClient http;
  private final TableSet tables;
  private final FilerSet filers;
  private final String filer;
  private final String home;
  private final String root;

  /** Takes the run's folder on the filers, which holds SOURCE and the archive. */
  Zone(FilerSet filers, String home, TableSet tables) {
    http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    this.tables = tables;
    this.filers = filers;
    this.home = home;
    filer = filers.addresses().get(0);
    root = home + "/in";
  }

  private Zone(Zone other, String filer, String root) {
    http = other.http;
    tables = other.tables;
    filers = other.filers;
    home = other.home;
    this.filer = filer;
    this.root = root;
  }

  /** The folder of the table that a file or scenario belongs to, through its own filer. */
  Zone of(int id) {
    return new Zone(this, filers.homeOf(id), root + tables.suffix(tables.numberOf(id)));
  }

  /** Where {@code cleanSource=move} puts files. */
  Zone archive() {
    return new Zone(this, filer, home + "/archive");
  }

  List<Zone> throughEachFiler() {
    return filers.addresses().stream().map(each -> new Zone(this, each, root)).toList();
  }

  boolean isPassedOver() {
    return filers.isPassedOver(filer);
  }

  String path() {
    return root;
  }

  String source() {
    return "seaweedfs://" + String.join(",", filers.addresses()) + root;
  }

  /** A filer gets a peer's changes in order, so one that has its last file has all it will get. */
  void awaitFilersCaughtUp() throws IOException, InterruptedException {
    if (!filers.areMany()) {
      return;
    }
    for (Zone writing : throughEachFiler()) {
      String last = "_staging/" + UUID.randomUUID();
      writing.putForCertain(last, new byte[1]);
      for (Zone reading : throughEachFiler()) {
        Patience.await("the filers to catch up", () -> reading.hasForCertain(last));
      }
    }
  }

  void put(String name, byte[] content) throws IOException, InterruptedException {
    require(send("PUT", name, content));
  }

  void append(String name, byte[] content) throws IOException, InterruptedException {
    require(send("PUT", name + "?op=append", content));
  }

  void rename(String from, String to) throws IOException, InterruptedException {
    require(send("POST", to + "?mv.from=" + root + "/" + from, NOTHING));
  }

  /** Until the filer has it. Bytes that it has are not sent again, which would be a new version. */
  void putForCertain(String name, byte[] content) throws IOException, InterruptedException {
    Patience.await(
        "the filer to take " + name,
        () -> {
          try {
            put(name, content);
            return true;
          } catch (IOException e) {
            Thread.sleep(500);
            HttpResponse<byte[]> stored = insist("GET", name);
            return stored.statusCode() != HTTP_NOT_FOUND && Arrays.equals(stored.body(), content);
          }
        });
  }

  /** A file, or a folder with all in it. */
  void deleteForCertain(String name) throws IOException, InterruptedException {
    var unused = insist("DELETE", name + "?recursive=true");
  }

  boolean hasForCertain(String name) throws IOException, InterruptedException {
    return insist("GET", name).statusCode() != HTTP_NOT_FOUND;
  }

  /** All below this folder, but for hidden and staging names. */
  List<String> finishedFiles() throws IOException, InterruptedException {
    return finishedFilesIn("");
  }

  private List<String> finishedFilesIn(String folder) throws IOException, InterruptedException {
    List<String> names = new ArrayList<>();
    byte[] listing = get(folder + "?limit=" + MOST_LISTED);
    for (JsonNode entry : new ObjectMapper().readTree(listing).path("Entries")) {
      String name = entry.path("FullPath").asText().substring(root.length() + 1);
      if (name.substring(folder.length()).matches("[._].*|.*\\.tmp")) {
        continue;
      }
      boolean isFolder = (entry.path("Mode").asLong() & FOLDER_BIT) != 0;
      names.addAll(isFolder ? finishedFilesIn(name + "/") : List.of(name));
    }
    return names;
  }

  /** Repeats a request without a body until it succeeds, or finds no such file. */
  private HttpResponse<byte[]> insist(String method, String target)
      throws IOException, InterruptedException {
    Instant giveUp = Instant.now().plus(Patience.LIMIT);
    while (true) {
      try {
        HttpResponse<byte[]> response = send(method, target, NOTHING);
        if (response.statusCode() != HTTP_NOT_FOUND) {
          require(response);
        }
        return response;
      } catch (IOException e) {
        if (Instant.now().isAfter(giveUp)) {
          throw e;
        }
        Thread.sleep(500);
      }
    }
  }

  /** No bytes if there is no such file. */
  byte[] get(String name) throws IOException, InterruptedException {
    HttpResponse<byte[]> response = send("GET", name, NOTHING);
    return response.statusCode() == HTTP_NOT_FOUND ? NOTHING : require(response);
  }

  private static byte[] require(HttpResponse<byte[]> response) throws IOException {
    if (response.statusCode() >= HTTP_MULT_CHOICE) {
      throw new IOException("HTTP " + response.statusCode());
    }
    return response.body();
  }

  // The timeout outlasts any freeze, so no request that was given up takes effect afterwards.
  private HttpResponse<byte[]> send(String method, String target, byte[] body)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + filer + root + "/" + target))
            .timeout(Patience.LIMIT)
            // Or a folder is listed as HTML.
            .header("Accept", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    var giveUp = Instant.now().plus(Patience.LIMIT);
    while (true) {
      try {
        return http.send(request, HttpResponse.BodyHandlers.ofByteArray());
      } catch (ConnectException e) {
        // Nothing was sent.
        if (Instant.now().isAfter(giveUp)) {
          throw e;
        }
        Thread.sleep(250);
      }
    }
  }
}
