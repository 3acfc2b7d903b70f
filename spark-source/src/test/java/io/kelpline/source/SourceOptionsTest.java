package io.kelpline.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.filer.FilerOptions;
import io.kelpline.tables.storage.HadoopSettings;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceOptionsTest {
  private static final String PATH = "seaweedfs://127.0.0.1:1/in";

  private static Options of(String settings, Configuration session) {
    Map<String, String> given =
        new HashMap<>(Splitter.on(';').withKeyValueSeparator('=').split(settings));
    given.put("path", PATH);
    return SourceOptions.of(given, Optional.empty(), session, ZoneOffset.UTC).engine();
  }

  @ParameterizedTest
  @CsvSource({
    "cloudFiles.format=csv, format, csv",
    "CLOUDFILES.inferColumnTypes=true, inferColumnTypes, true",
    "cloudFiles.backfillInterval=1 week, backfillInterval, 1 week",
    "cloudFiles.includeExistingFiles=false, includeExistingFiles, false",
    "cloudFiles.schemaEvolutionMode=none, schemaEvolutionMode, rescue",
    "cloudFiles.cleanSource=MOVE;cloudFiles.cleanSource.moveDestination=/old, archiveDir, /old",
    "cleanSource=archive;sourceArchiveDir=/old, cleanSource, move",
    "delimiter=|;multiLine=true;recursiveFileLookup=true, sep, |",
    "modifiedAfter=2026-05-01T08:00:00;timeZone=Europe/Oslo, modifiedAfter, 2026-05-01T06:00:00Z",
    "schema=id INT, schemaEvolutionMode, rescue"
  })
  void autoLoadersAndSparksSpellingsWork(String settings, String name, String value) {
    assertThat(of(settings, new Configuration(false)).text(Option.text(name, null, "")))
        .contains(value);
  }

  @ParameterizedTest
  @CsvSource({
    "transform=SELECT 1, Option transform does not apply",
    "mergeKeys=id, Option mergeKeys does not apply",
    "onDelete=remove, Option onDelete does not apply",
    "onChange=replace, Option onChange=replace does not apply",
    "spark.master=local, Option spark.master does not apply",
    "cloudFiles.maxFileAge=7d, Option cloudFiles.maxFileAge does not apply",
    "cloudFiles.shemaHints=id INT, 'no option cloudFiles.shemaHints. Drop it, unless you meant schemaHints'",
    "maxFilesPerTrigger=many, Option maxFilesPerTrigger must be",
    "format=csv;cloudFiles.format=json, set the same thing",
    "format=json;header=true, header is for CSV",
    "topic=files, without kafka.bootstrap.servers",
    "cloudFiles.cleanSource=DELETE, waits 30 days in Auto Loader",
    "kafka.bootstrap.servers=k:1;kafka.sasl.mechanism=OAUTHBEARER, would clash",
    "schema=_corrupt_record STRING, would always be null",
    "schema=id INT;schemaEvolutionMode=addNewColumns, cannot change a schema that is given"
  })
  void anOptionThatCannotApplyIsRefusedByName(String settings, String message) {
    assertThatThrownBy(() -> of(settings, new Configuration(false)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theSessionsBucketsKeepTheirRetries() {
    var session = new Configuration();
    assertThat(HadoopSettings.of(of("format=csv", session)).get("fs.s3a.retry.limit"))
        .isEqualTo(session.get("fs.s3a.retry.limit"))
        .isNotEqualTo(HadoopSettings.of(Options.defaults()).get("fs.s3a.retry.limit"));
  }

  @Test
  void theSessionsFilerSettingsHoldUnlessTheSourceHasItsOwn() {
    var session = new Configuration(false);
    session.set("fs.seaweedfs.filerTimeout", "7s");
    session.set("fs.seaweedfs.filerJwtReadSecret", "of the session");
    Options options = of("filerTimeout=9s", session);
    assertThat(options.text(FilerOptions.TIMEOUT)).contains("9s");
    assertThat(options.text(Option.text("filerJwtReadSecret", null, "")))
        .contains("of the session");
  }
}
