package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gives one sentence and the right exit code, and leaves nothing behind. */
class MistakesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          2 | runn IN TABLE                                   | Did you mean run?
          2 | run IN TABLE --onec                             | Did you mean --once?
          2 | run IN                                          | TABLE is missing
          2 | run IN TABLE -o quietPeriode=1s                 | Did you mean quietPeriod?
          2 | run IN TABLE -o cloudFiles.format=csv           | Did you mean format?
          2 | run IN TABLE -o quietPeriod=5                   | must be a duration
          2 | run IN TABLE -o onChange=merge                  | one of auto, append, replace
          2 | run IN TABLE -o schema=id:nonsense<             | schema must be
          2 | run IN TABLE -o quietPeriod                     | NAME=VALUE
          2 | run IN TABLE -o cleanSource=move                | archiveDir
          2 | run IN TABLE -o cleanSource=move -o archiveDir=IN/done | outside it
          2 | run IN TABLE -o cleanSource=delete -o onDelete=remove | drop one of them
          2 | run IN TABLE -o archiveDir=/done                | no effect without cleanSource=move
          2 | check IN TABLE -o format=json -o sep=;          | sep is for CSV
          2 | run IN TABLE -o format=orc -o encoding=UTF-16   | encoding is for text files
          2 | run IN TABLE -o rowTag=order                    | no effect without format=xml
          2 | check IN TABLE -o format=json -o skipRows=1     | skipRows is for CSV
          2 | run IN TABLE -o kafka.bootstrap.servers=CLOSED  | --kafka HOSTS
          2 | run IN TABLE --reset exlude                     | Did you mean exclude?
          2 | run IN TABLE --reset cleansource                | cleanSource is never remembered
          2 | run IN TABLE --reset spark.master               | spark.master is never remembered
          2 | run IN TABLE --reset sep -o SEP=;               | both set with -o and reset
          2 | run IN TABLE --reset sep -c IN/a.json           | take sep out of the file
          2 | run IN/*.json TABLE                             | -o pathGlobFilter='*.json'
          2 | run IN TABLE --http 9470                        | HOST:PORT
          2 | run IN TABLE --kafka localhost                  | host:port
          2 | run IN TABLE --once --topic a/b                 | Topic 'a/b'
          2 | run IN TABLE --once -o partitionBy=_file_path   | Cannot partition by
          2 | run IN TABLE -c IN/none.yaml                    | does not exist
          2 | run s3://bucket/in TABLE                        | neither seaweedfs://
          2 | run IN hdfs://namenode/table                    | is not a local path
          2 | run IN TABLE --checkpoint TABLE/state           | clean-up of the table
          2 | run IN IN                                       | where Kelpline writes
          2 | ingest IN TABLE                                 | --kafka HOSTS is missing
          2 | notify IN                                       | --kafka HOSTS is missing
          2 | sql TABLE                                       | QUERY is missing
          2 | files TABLE --output xml                        | --output
          2 | files TABLE --status broken                     | --status
          2 | demo --duration soon                            | must be a duration
          1 | run IN/none TABLE --http off                    | does not exist
          1 | run IN/a.json TABLE --http off                  | is a file
          1 | run IN IN/a.json/table --once                   | is a file
          1 | run IN/delta TABLE --once                       | is a Delta table
          1 | run IN/iceberg TABLE --once                     | is an Iceberg table
          1 | run seaweedfs://CLOSED/in TABLE --once          | CLOSED
          1 | run IN seaweedfs://CLOSED/table --once          | CLOSED
          1 | run IN TABLE --once --kafka CLOSED -o kafka.request.timeout.ms=300 | CLOSED
          1 | run IN TABLE --http TAKEN                       | Cannot serve HTTP
          1 | sql TABLE SELECT                                | There is no table
          1 | files TABLE                                     | There is no table
          """)
  void itSaysWhatIsWrong(int exit, String command, String cause) throws IOException {
    LandingZone zone = LandingZone.folder(folder.resolve("in"));
    zone.put("a.json", "{}");
    zone.put("delta/_delta_log/00000000000000000000.json", "{}");
    zone.put("iceberg/metadata/version-hint.text", "1");
    String closed = "127.0.0.1:" + EmbeddedKafka.Ports.free().broker();
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Cli.Result result =
          Cli.run(
              Splitter.on(' ')
                  .splitToStream(command)
                  .map(
                      word ->
                          word.replace("CLOSED", closed)
                              .replace("TAKEN", "127.0.0.1:" + taken.getLocalPort()))
                  .map(
                      word ->
                          word.replace("IN", zone.source().path())
                              .replace("TABLE", folder + "/table"))
                  .toArray());

      assertThat(result.err())
          .startsWith("kelpline: ")
          .contains(cause.replace("CLOSED", closed))
          .hasLineCount(1)
          .doesNotContain("Exception", "unexpected");
      assertThat(result.exit()).isEqualTo(exit);
      assertThat(result.out()).isEmpty();
      assertThat(folder.resolve("table")).doesNotExist();
    }
  }
}
