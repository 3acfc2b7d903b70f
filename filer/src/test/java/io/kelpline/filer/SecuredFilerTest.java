package io.kelpline.filer;

import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static io.kelpline.testkit.FileStoreContract.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.KelplineException;
import io.kelpline.core.RefusedException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore.Pin;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.RecordedWatch;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server with mutual TLS, HTTPS, tokens, encrypted volumes and inline content. */
@NeedsSeaweedFs
class SecuredFilerTest {
  private static final String READ_SECRET = "read-s3cret";
  private static final String WRITE_SECRET = "write-s3cret";
  private static final String LONG_TEXT = "a line of text\n".repeat(100);

  @TempDir static Path temp;
  private static SeaweedServer server;
  private static Location source;
  private static Map<String, String> settings;

  @BeforeAll
  static void start() throws IOException {
    HeldCertificate ca = save("ca", new HeldCertificate.Builder().certificateAuthority(0));
    save("grpc", new HeldCertificate.Builder().signedBy(ca).addSubjectAlternativeName("filer01"));
    save(
        "https",
        new HeldCertificate.Builder().signedBy(ca).addSubjectAlternativeName(SeaweedServer.HOST));
    save("client", new HeldCertificate.Builder().signedBy(ca));
    save("stranger", new HeldCertificate.Builder());
    StringBuilder toml = new StringBuilder("[grpc]\nca = '%s'\n".formatted(file("ca.crt")));
    for (String part : List.of("master", "volume", "filer", "client")) {
      toml.append(
          "[grpc.%s]\ncert = '%s'\nkey = '%s'\n"
              .formatted(part, file("grpc.crt"), file("grpc.key")));
    }
    toml.append(
        """
        [https.filer]
        cert = '%s'
        key = '%s'
        ca = '%s'
        [jwt.filer_signing]
        key = '%s'
        [jwt.filer_signing.read]
        key = '%s'
        [jwt.signing]
        key = 'volume-write'
        [jwt.signing.read]
        key = 'volume-read'
        """
            .formatted(
                file("https.crt"), file("https.key"), file("ca.crt"), WRITE_SECRET, READ_SECRET));
    server =
        SeaweedServer.start(
            SeaweedServer.find().orElseThrow(),
            temp.resolve("data"),
            SeaweedServer.Settings.filerOnly()
                .withSecurity(toml.toString())
                .withFlags("-filer.encryptVolumeData", "-filer.saveToFilerLimit=100"));
    source = Location.of(List.of(server.filerAddress()), "/in");
    settings =
        Map.of(
            "filerGrpcCa",
            file("ca.crt"),
            "filerGrpcName",
            "filer01",
            "filerHttps",
            "true",
            "filerHttpsCa",
            file("ca.crt"),
            "filerClientCert",
            file("client.crt"),
            "filerClientKey",
            file("client.key"),
            "filerJwtReadSecret",
            READ_SECRET,
            "filerJwtWriteSecret",
            WRITE_SECRET);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void readsEncryptedAndInlineFiles() throws IOException {
    try (FilerStore store = new FilerStore(source, Options.of(settings));
        FilerFiles files = new FilerFiles(source.addresses(), Options.of(settings));
        RecordedWatch watch = RecordedWatch.of(store)) {
      store.check();
      files.write("/in/long", 0644, BodyPublishers.ofString(LONG_TEXT));
      files.write("/in/short", 0644, BodyPublishers.ofString("one"));
      files.write("/in/twin", 0644, BodyPublishers.ofString("one"));

      StoredFile encrypted =
          Sightings.agreeOn(PROVEN, store, watch, "/in/long", LONG_TEXT.length());
      assertThat(text(store, encrypted)).isEqualTo(LONG_TEXT);
      assertThat(store.read(encrypted, 2, 6, Pin.EXACT)).hasContent("line");
      StoredFile inline = Sightings.agreeOn(PROVEN, store, watch, "/in/short", 3);
      assertThat(files.lookup("/in/short").orElseThrow().node().getChunksList()).isEmpty();
      assertThat(text(store, inline)).isEqualTo("one");
      assertThat(store.read(inline, 1, 3, Pin.EXACT)).hasContent("ne");
      assertThat(watch.awaitFile("/in/twin", 3).origin()).isNotEqualTo(inline.origin());
    }
  }

  @Test
  void anExclusiveCreateIsEncryptedLikeAnyOtherFile() throws IOException {
    try (FilerFiles files = new FilerFiles(source.addresses(), Options.of(settings))) {
      files.createExclusively("/table/0.json", LONG_TEXT.getBytes(UTF_8));

      FilerEntry entry = files.lookup("/table/0.json").orElseThrow();
      assertThat(entry.node().getInlineContent()).isEmpty();
      assertThat(files.read(entry, 0, entry.size())).asString(UTF_8).isEqualTo(LONG_TEXT);
    }
  }

  @Test
  void eachMissingCredentialIsNamed() {
    refused(without("filerHttps", "filerHttpsCa"), "set filerHttps=true");
    refused(without("filerHttpsCa"), "set filerHttpsCa");
    refused(without("filerClientCert", "filerClientKey"), "filerClientCert");
    refused(without("filerJwtReadSecret"), "set filerJwtReadSecret");
    refused(without("filerGrpcCa"), "filerGrpcCa");
    refused(without("filerGrpcName"), "filerGrpcName to the name");
  }

  @Test
  void eachWrongCredentialIsNamedAndNotShown() {
    refused(with("filerJwtReadSecret", "wrong-s3cret"), "set filerJwtReadSecret");
    refused(with("filerGrpcCa", file("stranger.crt")), "set filerGrpcCa");
    refused(with("filerGrpcCa", file("client.key")), "PEM certificates");
    refused(with("filerClientKey", file("client.crt")), "PKCS#8");
    refused(with("filerClientKey", "pasted-s3cret"), "Cannot read the file that filerClientKey");
  }

  @Test
  void aWriteNeedsItsOwnSecret() {
    try (FilerFiles files =
        new FilerFiles(source.addresses(), Options.of(without("filerJwtWriteSecret")))) {
      assertThatThrownBy(() -> files.write("/in/x", 0644, BodyPublishers.ofString("1")))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("Set filerJwtWriteSecret");
    }
  }

  private static void refused(Map<String, String> options, String wayOut) {
    CheckTest.failure(source.toString(), options)
        .isInstanceOf(KelplineException.class)
        .hasMessageContaining(wayOut)
        .hasMessageNotContaining("s3cret");
  }

  private static Map<String, String> with(String option, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(option, value);
    return changed;
  }

  private static Map<String, String> without(String... options) {
    Map<String, String> changed = new HashMap<>(settings);
    List.of(options).forEach(changed::remove);
    return changed;
  }

  private static HeldCertificate save(String name, HeldCertificate.Builder builder)
      throws IOException {
    HeldCertificate held = builder.commonName(name).build();
    Files.writeString(temp.resolve(name + ".crt"), held.certificatePem());
    Files.writeString(temp.resolve(name + ".key"), held.privateKeyPkcs8Pem());
    return held;
  }

  private static String file(String name) {
    return temp.resolve(name).toString();
  }
}
