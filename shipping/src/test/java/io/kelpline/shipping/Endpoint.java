package io.kelpline.shipping;

import io.kelpline.servers.PortBlock;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Optional;

/** The probes and metrics of a Kelpline process. Asking fails at once if the process has ended. */
record Endpoint(Processes.Child child, String address) {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  /** A value for {@code --http}. */
  static String freeAddress() throws IOException {
    return "127.0.0.1:" + PortBlock.claim();
  }

  boolean answers(String path) throws InterruptedException {
    return get(path).isPresent();
  }

  /** The sum of the series that start with this text; NaN until there is one. */
  double metric(String series) throws InterruptedException {
    return get("/metrics")
        .orElse("")
        .lines()
        .filter(line -> line.startsWith(series))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .reduce(Double::sum)
        .orElse(Double.NaN);
  }

  void awaitMetric(String series, int value) {
    Processes.await("%s of %s".formatted(series, child.name()))
        .until(() -> metric(series), found -> found == value);
  }

  void awaitRows(int rows) {
    awaitMetric("kelpline_rows_total", rows);
  }

  private Optional<String> get(String path) throws InterruptedException {
    child.assertAlive();
    try {
      HttpResponse<String> response =
          HTTP.send(
              HttpRequest.newBuilder(URI.create("http://" + address + path)).build(),
              HttpResponse.BodyHandlers.ofString());
      return response.statusCode() == 200 ? Optional.of(response.body()) : Optional.empty();
    } catch (IOException notListening) {
      return Optional.empty();
    }
  }
}
