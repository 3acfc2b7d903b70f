package io.kelpline.shipping;

import static io.kelpline.shipping.Processes.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.servers.PortBlock;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A real kube-apiserver with RBAC and its etcd, on loopback. */
final class ApiServer {
  static final String NAMESPACE = "lake";
  static final String CORE = "/api/v1/namespaces/" + NAMESPACE;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path folder;
  private final String url;
  private final String adminToken = UUID.randomUUID().toString();
  private final Processes.Child server;
  private HttpClient client;

  ApiServer(Path folder, Processes processes) throws IOException, GeneralSecurityException {
    this.folder = folder;
    String etcd = "http://127.0.0.1:" + PortBlock.claim();
    String peer = "http://127.0.0.1:" + PortBlock.claim();
    processes.start(
        "etcd",
        Map.of(),
        List.of(
            "etcd",
            "--data-dir=data",
            "--log-level=error",
            "--unsafe-no-fsync",
            "--listen-client-urls=" + etcd,
            "--advertise-client-urls=" + etcd,
            "--listen-peer-urls=" + peer,
            "--initial-advertise-peer-urls=" + peer,
            "--initial-cluster=default=" + peer));
    int port = PortBlock.claim();
    url = "https://127.0.0.1:" + port;
    Path key = Files.writeString(folder.resolve("accounts.pem"), newKey());
    Path tokens =
        Files.writeString(folder.resolve("tokens.csv"), adminToken + ",admin,1,system:masters\n");
    server =
        processes.start(
            "kube-apiserver",
            Map.of(),
            List.of(
                "kube-apiserver",
                "--etcd-servers=" + etcd,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=" + folder,
                "--token-auth-file=" + tokens,
                "--authorization-mode=RBAC",
                "--service-account-issuer=" + url,
                "--service-account-key-file=" + key,
                "--service-account-signing-key-file=" + key,
                "--service-cluster-ip-range=10.0.0.0/24",
                "--enable-priority-and-fairness=false"));
  }

  private static String newKey() throws GeneralSecurityException {
    var generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(2048);
    return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
        .formatted(
            Base64.getMimeEncoder()
                .encodeToString(generator.generateKeyPair().getPrivate().getEncoded()));
  }

  String url() {
    return url;
  }

  void awaitReady() throws Exception {
    // It writes its key after its certificate.
    await("kube-apiserver has a certificate")
        .until(
            () -> {
              server.assertAlive();
              return Files.exists(folder.resolve("apiserver.key"));
            });
    client = HttpClient.newBuilder().sslContext(trustingIt()).build();
    await("kube-apiserver is ready")
        .until(
            () -> {
              server.assertAlive();
              try {
                return send("GET", "/readyz", "").statusCode() == 200;
              } catch (IOException e) {
                return false;
              }
            });
  }

  private SSLContext trustingIt() throws IOException, GeneralSecurityException {
    var store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null);
    try (InputStream in = Files.newInputStream(folder.resolve("apiserver.crt"))) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("certificate-" + store.size(), each);
      }
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    var context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  Path adminKubeconfig() throws IOException {
    return kubeconfig("admin", adminToken);
  }

  Path kubeconfigOf(String account) throws IOException, InterruptedException {
    JsonNode issued =
        create(CORE + "/serviceaccounts/" + account + "/token", Map.of("spec", Map.of()));
    return kubeconfig(account, issued.at("/status/token").asText());
  }

  private Path kubeconfig(String user, String token) throws IOException {
    return Files.writeString(
        folder.resolve(user + ".kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        clusters: [{name: test, cluster: {server: "%s", certificate-authority: "%s"}}]
        users: [{name: test, user: {token: "%s"}}]
        contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
        current-context: test
        """
            .formatted(url, folder.resolve("apiserver.crt"), token, NAMESPACE));
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return parse(send("GET", path, ""));
  }

  JsonNode create(String path, Object body) throws IOException, InterruptedException {
    return parse(send("POST", path, JSON.writeValueAsString(body)));
  }

  void delete(String path) throws IOException, InterruptedException {
    parse(send("DELETE", path, ""));
  }

  private static JsonNode parse(HttpResponse<String> response) throws IOException {
    assertThat(response.statusCode()).as("%s: %s", response, response.body()).isLessThan(300);
    return JSON.readTree(response.body());
  }

  private HttpResponse<String> send(String method, String path, String body)
      throws IOException, InterruptedException {
    return client.send(
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Authorization", "Bearer " + adminToken)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
