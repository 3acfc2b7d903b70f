package io.kelpline.notifier;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.servers.EmbeddedKafka;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicTest {
  @Test
  void theExtentFollowsWritesAndRetention() throws Exception {
    Topic topic = Broker.newTopic();
    topic.ensureExists();
    topic.ensureExists();
    String id = topic.extent().topicId();
    try (var publisher = new Publisher(topic, new Metrics())) {
      List.of("a", "b", "c").forEach(name -> publisher.publish(PublisherTest.notice(name)));
      publisher.flush();
    }
    var oldest = Map.of(new TopicPartition(topic.name(), 0), RecordsToDelete.beforeOffset(1));
    topic.administer(admin -> admin.deleteRecords(oldest).all().get());

    assertThat(topic.extent()).isEqualTo(new Topic.Extent(id, Map.of(0, 1L), Map.of(0, 3L)));
  }

  @Test
  void oneClientServesEveryCallUntilTheTopicIsClosed() throws Exception {
    Topic topic = Broker.newTopic();
    Admin client = topic.administer(admin -> admin);
    String id = topic.extent().topicId();
    Broker.delete(topic);

    assertThat(topic.extent().topicId()).isNotEqualTo(id);
    assertThat(topic.<Admin>administer(admin -> admin)).isSameAs(client);

    topic.close();
    assertThatThrownBy(topic::extent).isInstanceOf(CancellationException.class);
    assertThatThrownBy(() -> client.listTopics().names().get()).hasMessageContaining("AdminClient");
  }

  @Test
  void itOutlivesABrokerThatComesBackEmptyAsAnotherCluster(@TempDir Path temp) throws Exception {
    var ports = EmbeddedKafka.Ports.free();
    try (var topic = new Topic("127.0.0.1:" + ports.broker(), "t", Options.defaults())) {
      Set<String> ids = new HashSet<>();
      for (String cluster : List.of("first", "second")) {
        EmbeddedKafka kafka = EmbeddedKafka.start(temp.resolve(cluster), ports, Map.of());
        try (kafka) {
          ids.add(Outages.fatalAfter(Duration.ofMinutes(1)).get("look", topic::extent).topicId());
        }
      }
      assertThat(ids).hasSize(2);
    }
  }

  @Test
  void anAddressWhereNoKafkaAnswersIsAnOutageThatNamesIt() throws Exception {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      var topic =
          new Topic(address, "t", Options.defaults().with("kafka.request.timeout.ms", "300"));

      assertThatIOException()
          .isThrownBy(topic::ensureExists)
          .withMessage(
              "Kafka at %s does not answer; check the address and kafka.security.protocol",
              address);
    }
  }

  @ParameterizedTest
  @CsvSource({"kafka,t", "'',t", "kafka:port,t", "'a:1,b',t", "a:1,''", "a:1,..", "a:1,my topic"})
  void refusesAnAddressOrNameThatIsNone(String address, String name) {
    assertThatThrownBy(() -> new Topic(address, name, Options.defaults()))
        .isInstanceOf(UsageException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "acks,1",
    "linger.ms,soon",
    "security.protocol,TLS",
    "compression.type,lzo",
    "delivery.timeout.ms,1",
    "max.poll.records,x"
  })
  void namesASettingThatIsWrong(String setting, String value) {
    Topic topic = Broker.newTopic(Options.defaults().with("kafka." + setting, value));

    assertThatThrownBy(topic::ensureExists)
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(setting);
  }

  @Test
  void clientSettingsAreTheUsersAndTheAddress() {
    var options =
        Options.of(Map.of("Kafka.Client.Id", "me", "kafka.bootstrap.servers", "b:2", "sep", ";"));

    assertThat(new Topic("a:1", "t", options).clientSettings())
        .isEqualTo(Map.of("client.id", "me", "bootstrap.servers", "a:1"));
  }
}
