package io.kelpline.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.kelpline.checkpoint.Reason;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.operate.History;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Publisher;
import io.kelpline.notifier.Topic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The module rules of CONTRIBUTING.md. */
class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("testkit"))
          .importPackages("io.kelpline");

  @ParameterizedTest
  @CsvSource({
    "core, core",
    "servers, servers core",
    "filer, filer core",
    "hadoop, hadoop filer core",
    "notifier, notifier core",
    "checkpoint, checkpoint core",
    "columns, columns",
    "formats, formats columns core",
    "tables, tables ingest.table core hadoop checkpoint formats columns",
    "engine, engine tables core filer notifier checkpoint formats columns",
    "ingest, ingest engine tables core hadoop notifier checkpoint formats columns"
  })
  void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
    noClasses()
        .that()
        .resideInAPackage(own(module)[0])
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.kelpline..").and(resideOutsideOfPackages(own(allowed))))
        .check(CLASSES);
  }

  @ParameterizedTest
  @CsvSource({
    "io.delta.., tables.delta ingest.table",
    "org.apache.iceberg.., tables.iceberg testkit",
    "io.kelpline.tables.iceberg.., tables.iceberg tables.catalog",
    "org.rocksdb.., checkpoint",
    "io.grpc.., filer",
    "org.apache.kafka.., notifier servers",
    "org.apache.spark.., columns formats tables engine ingest cli",
    "org.apache.hadoop.., hadoop formats tables engine ingest cli",
    "io.kelpline.tables.delta.., tables.delta tables.catalog ingest.table",
    "io.kelpline.tables.catalog.., tables.catalog ingest cli",
    "io.kelpline.formats.*.., formats",
    "picocli.., cli"
  })
  void aLibraryIsKnownOnlyWhereItBelongs(String library, String modules) {
    noClasses()
        .that(resideOutsideOfPackages(own(modules)))
        .should()
        .dependOnClassesThat(resideInAnyPackage(library))
        .check(CLASSES);
  }

  @Test
  void theEngineKnowsSparksTypesButNoSessionAndTheNotifiersRulesButNoTopic() {
    noClasses()
        .that()
        .resideInAnyPackage(own("engine"))
        .should()
        .dependOnClassesThat(
            resideInAPackage("org.apache.spark..")
                .and(
                    resideOutsideOfPackages(
                        "..sql.types..",
                        "..unsafe..",
                        "..sql.catalyst",
                        "..catalyst.expressions..",
                        "..catalyst.optimizer..",
                        "..catalyst.util.."))
                .or(belongToAnyOf(Topic.class, Publisher.class, Notifier.class)))
        .check(CLASSES);
  }

  @Test
  void theRulesOfIdentityAskNoStoreAndNoClock() {
    noClasses()
        .that()
        .resideInAnyPackage(own("engine.identity"))
        .should()
        .accessTargetWhere(targetOwner(type(FileStore.class)).or(target(name("now"))))
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage(own("engine.read engine.commit engine.schedule tables"))
        .check(CLASSES);
  }

  @Test
  void noDecisionReadsTheWordingOfAReason() {
    noClasses()
        .that()
        .resideOutsideOfPackages(own("cli checkpoint"))
        .and(not(belongToAnyOf(History.class)))
        .should()
        .callMethod(Reason.class, "text")
        .check(CLASSES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"formats", "tables", "engine", "ingest"})
  void aModulesPackagesFormNoCycle(String module) {
    slices().matching("io.kelpline." + module + ".(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void thereIsOneLz4LibraryThoughSparkAndKafkaNameDifferentOnes() {
    assertThat(getClass().getClassLoader().resources("net/jpountz/lz4/LZ4Factory.class"))
        .hasSize(1);
  }

  private static String[] own(String modules) {
    return Splitter.on(' ')
        .splitToStream(modules)
        .map(name -> "io.kelpline." + name + "..")
        .toArray(String[]::new);
  }
}
