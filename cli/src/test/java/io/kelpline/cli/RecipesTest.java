package io.kelpline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.PageStep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs each {@code sh} block under "Jobs" in docs/recipes.md. A {@code text} block is its output.
 */
class RecipesTest {
  private static final Pattern JOBS = Pattern.compile("(?ms)^## Jobs$(.*?)^## ");

  @Test
  void theJobsRunAsWrittenAndPrintWhatThePageShows(@TempDir Path folder) throws Exception {
    String page = Files.readString(Cli.CHECKOUT.resolve("docs/recipes.md"));
    String jobs = JOBS.matcher(page).results().findFirst().orElseThrow().group(1);
    List<Path> scripts = new ArrayList<>();
    Map<Path, String> outputs = new LinkedHashMap<>();
    for (PageStep step : PageStep.in(jobs)) {
      Path script = Files.writeString(folder.resolve(scripts.size() + ".sh"), step.commands());
      scripts.add(script);
      if (!step.output().isEmpty()) {
        outputs.put(Path.of(script + ".out"), step.output());
      }
    }
    assertThat(outputs)
        .as("an output for each recipe")
        .hasSizeGreaterThanOrEqualTo(3)
        .hasSize((int) jobs.lines().filter(line -> line.startsWith("### ")).count());

    try (var shell = Cli.Child.inEmptyFolder(folder, RecipeShell.class, scripts.toArray())) {
      assertThat(shell.process.waitFor(5, TimeUnit.MINUTES)).as(shell.output()).isTrue();
      assertThat(shell.process.exitValue()).as(shell.output()).isZero();
    }

    assertThat(outputs).allSatisfy((file, shown) -> assertThat(file).hasContent(shown));
  }
}
