package io.kelpline.notifier;

import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static io.kelpline.testkit.SecuredKafka.PLAIN;
import static io.kelpline.testkit.SecuredKafka.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.testkit.SecuredKafka;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A broker with mutual TLS, SASL and ACLs. */
class SecuredKafkaTest {

  private static final StringWriter LOG = new StringWriter();
  private static final LoggerContext LOGGING = (LoggerContext) LogManager.getContext(false);

  private static SecuredKafka kafka;

  @BeforeAll
  static void startBroker(@TempDir Path temp) throws Exception {
    kafka = SecuredKafka.start(temp);
    captureLogs();
    List<AclBinding> rights =
        List.of(
            allow("notifier", AclOperation.WRITE, ResourceType.TOPIC, "files"),
            allow("notifier", AclOperation.READ, ResourceType.TOPIC, "files"),
            allow("notifier", AclOperation.READ, ResourceType.GROUP, "kelpline-notifier-"),
            allow("writer", AclOperation.WRITE, ResourceType.TOPIC, "files"));
    Topic asAdmin = topic("files", login("admin"));
    asAdmin.administer(admin -> admin.createAcls(rights).all().get());
    asAdmin.ensureExists();
  }

  @AfterAll
  static void stopBroker() {
    LOGGING.reconfigure();
    kafka.close();
  }

  @AfterEach
  void noSecretWasLogged() {
    assertThat(LOG.toString().lines())
        .anyMatch(line -> line.contains("sasl.jaas.config"))
        .noneMatch(line -> line.contains(SECRET));
  }

  @Test
  void aUserWhoMayNotCreateTopicsAnnouncesAndKeepsItsCursor() throws Exception {
    Topic topic = topic("files", login("notifier"));
    var store = new ScriptedStore();
    store.emit(new StoreEvent.Subscribed(Instant.ofEpochSecond(1)));
    store.emitChange(store.write("a", PROVEN, Instant.ofEpochSecond(2)));

    try (var running = new Running(store, topic, Map.of());
        var reader = new TopicReader(topic)) {
      reader.upTo("file a");
      assertThat(List.of(reader.json(), running.metrics(), topic).toString())
          .doesNotContain(SECRET);
    }
    assertThat(new CursorStore(topic, store.source()).load()).contains(Instant.ofEpochSecond(2));
  }

  @Test
  void namesTheRightThatIsMissing() throws Exception {
    assertRefused(
        topic("files-missing", login("notifier")), KelplineException.class, "grant Create");
    try (var running =
        new Running(new ScriptedStore(), topic("files", login("writer")), Map.of())) {
      assertThat(running.fatal.get()).hasMessageContaining("grant Read on groups");
    }
  }

  @Test
  void aWrongPasswordOrAnUntrustedBrokerIsNoOutage() {
    Options wrong =
        login("admin")
            .with("kafka.sasl.jaas.config", PLAIN + "username=admin password=" + SECRET + "x;");
    Options distrustful =
        Options.of(
            Map.of(
                "kafka.security.protocol", "SASL_SSL",
                "kafka.sasl.mechanism", "PLAIN",
                "kafka.sasl.jaas.config", PLAIN + "username=admin password=" + SECRET + ";"));

    assertRefused(topic("files", wrong), KelplineException.class, "Invalid username or password");
    assertRefused(topic("files", distrustful), KelplineException.class, "certification path");
  }

  @Test
  void aClientWithoutTlsIsToldWhereToLook() {
    Topic plain = topic("files", Options.defaults().with("kafka.request.timeout.ms", "300"));

    assertThatThrownBy(plain::ensureExists).hasMessageContaining("kafka.security.protocol");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        SECRET,
        PLAIN + "password=my " + SECRET + ";",
        "Module " + SECRET + ";",
        SECRET + " required;"
      })
  void aBrokenLoginIsNotQuoted(String jaas) {
    Options broken = login("admin").with("kafka.sasl.jaas.config", jaas);

    assertRefused(topic("files", broken), UsageException.class, "kafka.sasl.jaas.config");
  }

  @Test
  void namesAKeyStoreThatDoesNotOpen() {
    Options locked = login("admin").with("kafka.ssl.keystore.password", SECRET + "x");

    assertRefused(topic("files", locked), UsageException.class, kafka.keys());
  }

  private static void assertRefused(Topic topic, Class<?> type, String named) {
    assertThatThrownBy(topic::ensureExists)
        .isExactlyInstanceOf(type)
        .hasMessageContaining(named)
        .satisfies(
            failure ->
                assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain(SECRET));
  }

  private static Topic topic(String name, Options options) {
    return new Topic(kafka.broker().bootstrapServers(), name, options);
  }

  private static Options login(String user) {
    return Options.of(kafka.login(user));
  }

  private static AclBinding allow(
      String user, AclOperation operation, ResourceType type, String prefix) {
    return new AclBinding(
        new ResourcePattern(type, prefix, PatternType.PREFIXED),
        new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
  }

  private static void captureLogs() {
    WriterAppender appender = WriterAppender.newBuilder().setName("capture").setTarget(LOG).build();
    appender.start();
    for (String name :
        List.of("io.kelpline", "org.apache.kafka.clients", "org.apache.kafka.common")) {
      var logger = new LoggerConfig(name, Level.DEBUG, false);
      logger.addAppender(appender, Level.DEBUG, null);
      LOGGING.getConfiguration().removeLogger(name);
      LOGGING.getConfiguration().addLogger(name, logger);
    }
    LOGGING.updateLoggers();
  }
}
