package io.kelpline.filer;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.escape.Escaper;
import com.google.common.net.HostAndPort;
import com.google.common.net.PercentEscaper;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One filer's HTTP port. It takes both of the JDK's clients: only the old one can time out in a
 * download, and only the new one in an upload. Neither decompresses. The body of an error is never
 * shown, since it can hold file ids.
 */
final class FilerHttp {
  private static final Escaper PATH = new PercentEscaper("-._/", false);
  private static final long SLOWEST_UPLOAD_BYTES_PER_SECOND = 256 << 10;
  private static final Duration PROBE_LIMIT = Duration.ofSeconds(5);

  /** The answer to a GET. */
  record Response(int status, HttpURLConnection connection, InputStream body)
      implements AutoCloseable {
    long length() {
      return connection.getContentLengthLong();
    }

    String header(String name) {
      return String.valueOf(connection.getHeaderField(name));
    }

    @Override
    public void close() throws IOException {
      body.close();
    }
  }

  private final HostAndPort address;
  private final Credentials credentials;
  private final Duration timeout;
  private final @Nullable SSLSocketFactory tls;
  private final Supplier<HttpClient> uploads = Suppliers.memoize(this::newUploader);

  FilerHttp(HostAndPort address, Credentials credentials, Duration timeout) {
    this.address = address;
    this.credentials = credentials;
    this.timeout = timeout;
    SSLContext https = credentials.https();
    // Connections are kept alive per factory.
    this.tls = https == null ? null : https.getSocketFactory();
  }

  Response get(String path, String query, Map<String, String> headers) throws IOException {
    Response response;
    try {
      response = send(path, query, headers, timeout);
    } catch (SocketTimeoutException e) {
      throw stalled(path, e);
    } catch (IOException e) {
      throw Thread.currentThread().isInterrupted() ? e : silent(e);
    }
    if (response.status() == HttpURLConnection.HTTP_UNAUTHORIZED) {
      response.close();
      throw unauthorized();
    }
    return response;
  }

  /** A GET whose failures are left as they are. */
  Response send(String path, String query, Map<String, String> headers, Duration limit)
      throws IOException {
    HttpURLConnection connection = (HttpURLConnection) uri(path, query).toURL().openConnection();
    if (tls != null) {
      ((HttpsURLConnection) connection).setSSLSocketFactory(tls);
    }
    connection.setConnectTimeout((int) limit.toMillis());
    connection.setReadTimeout((int) limit.toMillis());
    connection.setInstanceFollowRedirects(false);
    credentials.forRead().ifPresent(token -> connection.setRequestProperty("Authorization", token));
    headers.forEach(connection::setRequestProperty);

    int status = connection.getResponseCode();
    InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream();
    return new Response(status, connection, body == null ? InputStream.nullInputStream() : body);
  }

  /** A filer answers at once for a file that cannot exist, whatever its volume servers do. */
  Response probe(Duration limit) throws IOException {
    return send("/kelpline-check/" + UUID.randomUUID(), "", Map.of(), limit);
  }

  /** A download that timed out, which is the filer's fault only if it answers nothing else. */
  IOException stalled(String path, SocketTimeoutException cause) {
    try (Response probe = probe(Comparators.min(timeout, PROBE_LIMIT))) {
      return probe.status() >= 500
          ? silent(cause)
          : new IOException(
              "the filer at %s sent nothing of %s in time; a volume server that holds it may be down"
                  .formatted(address, path));
    } catch (IOException e) {
      return Thread.currentThread().isInterrupted() ? e : silent(cause);
    }
  }

  /** The filer makes the entry only once it has all of the content, synced to disk. */
  void put(String path, int mode, HttpRequest.BodyPublisher content) throws IOException {
    URI uri = uri(path, "?fsync=true&mode=" + Integer.toOctalString(mode));
    if (uri.getHost() == null) {
      throw new KelplineException(
          "Cannot write to %s: name the filer by its IP address, or by a host name without an underscore."
              .formatted(address));
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri)
            .timeout(timeout.plusSeconds(content.contentLength() / SLOWEST_UPLOAD_BYTES_PER_SECOND))
            .PUT(content);
    credentials.forWrite().ifPresent(token -> request.header("Authorization", token));
    int status;
    try {
      status =
          uploads.get().send(request.build(), HttpResponse.BodyHandlers.discarding()).statusCode();
    } catch (IOException e) {
      throw silent(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("stopped while writing " + path);
    }
    if (status != HttpURLConnection.HTTP_CREATED) {
      throw failedUpload(status, path);
    }
  }

  // A filer that starts, stops or lacks a volume answers 500, and a proxy before it 404 or 502 to
  // 504.
  private IOException failedUpload(int status, String path) {
    String reason =
        switch (status) {
          case 401 ->
              "it needs a valid token. Set filerJwtWriteSecret to the jwt.filer_signing.key of its security.toml";
          case 403 ->
              "it is forbidden, as under a WORM rule. Lift the rule (fs.configure), or choose another place";
          case 405 -> "this port is read-only. Name the filer's main HTTP port";
          case 409 -> "a file is where a folder must be. Move it away, or choose another place";
          case 413 -> "it is too large. Raise the limit of the proxy before the filer";
          case 414 -> "the name is too long. Use a shorter one";
          case 507 ->
              "the place is read-only or over its quota. Lift the rule (fs.configure) or the quota, or choose another place";
          default -> null;
        };
    return reason == null
        ? unexpected(status, path)
        : new RefusedException(
            "the filer at %s refuses to write %s: %s".formatted(address, path, reason));
  }

  IOException unexpected(int status, String path) {
    return new IOException(
        "the filer at %s answered HTTP %d for %s; its log says why"
            .formatted(address, status, path));
  }

  KelplineException unauthorized() {
    return new KelplineException(
        "The filer at %s needs a valid token to read: set filerJwtReadSecret to the jwt.filer_signing.read.key of its security.toml."
            .formatted(address));
  }

  FilerDownException silent(IOException cause) {
    return new FilerDownException(
        "the filer at %s does not answer (%s)".formatted(address, Outages.describe(cause)));
  }

  private URI uri(String path, String query) {
    return URI.create((tls == null ? "http://" : "https://") + address + PATH.escape(path) + query);
  }

  private HttpClient newUploader() {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(timeout);
    SSLContext https = credentials.https();
    return (https == null ? client : client.sslContext(https)).build();
  }
}
