package io.kelpline.cli.http;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.file.Files;
import java.nio.file.Path;

/** A reverse proxy as an operator writes one: a path prefix, a bare proxy_pass, and no more. */
final class Nginx implements AutoCloseable {
  // The default user cannot enter the folder. Unless root starts nginx, "user" is ignored.
  private static final String CONFIG =
      """
      daemon off;
      master_process off;
      user root;
      pid nginx.pid;
      error_log stderr notice;
      events {}
      http {
        access_log access.log;
        client_body_temp_path body;
        proxy_temp_path proxy;
        fastcgi_temp_path fastcgi;
        uwsgi_temp_path uwsgi;
        scgi_temp_path scgi;
        server {
          listen 127.0.0.1:%d reuseport;
          location /kelpline/ { proxy_pass %s; }
        }
      }
      """;

  private final Program server;
  private final int port;

  /** The upstream's URL must end with a slash for nginx to take the prefix off. */
  Nginx(Path folder, String upstreamUrl) throws IOException {
    Path home = Files.createTempDirectory(folder, "nginx");
    // nginx cannot pick a port. This socket, which never listens, holds one until nginx shares it.
    try (var claim = new Socket()) {
      claim.setOption(StandardSocketOptions.SO_REUSEPORT, true);
      claim.bind(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0));
      port = claim.getLocalPort();
      Files.writeString(home.resolve("nginx.conf"), CONFIG.formatted(port, upstreamUrl));
      server =
          new Program(home, "nginx", "-p", home.toString(), "-c", "nginx.conf", "-e", "stderr");
      try {
        // It logs its version once it listens.
        server.awaitLog("\\[notice].* nginx/\\d");
      } catch (Throwable failure) {
        server.close();
        throw failure;
      }
    }
  }

  String url() {
    return "http://127.0.0.1:%d/kelpline/".formatted(port);
  }

  @Override
  public void close() {
    server.close();
  }
}
