package io.kelpline.shipping;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The objects that the chart renders for the release {@code lake}. */
record Manifests(List<JsonNode> objects) {
  static final YAMLMapper YAML = new YAMLMapper();

  /** What the driver of all pipelines goes by: its name has no suffix. */
  static final String ALL = "";

  static Manifests parse(String text) throws IOException {
    return new Manifests(YAML.readerFor(JsonNode.class).<JsonNode>readValues(text).readAll());
  }

  private static List<JsonNode> list(JsonNode array) {
    List<JsonNode> items = new ArrayList<>();
    array.forEach(items::add);
    return items;
  }

  static List<String> names(JsonNode array) {
    return list(array).stream().map(item -> item.path("name").asText()).toList();
  }

  static JsonNode named(JsonNode array, String name) {
    return list(array).stream()
        .filter(item -> item.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No %s in %s".formatted(name, array)));
  }

  List<JsonNode> all(String kind) {
    return objects.stream().filter(object -> object.path("kind").asText().equals(kind)).toList();
  }

  JsonNode get(String kind, String suffix) {
    String name = suffix.equals(ALL) ? "lake-kelpline" : "lake-kelpline-" + suffix;
    return all(kind).stream()
        .filter(object -> object.at("/metadata/name").asText().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No %s for %s".formatted(kind, suffix)));
  }

  JsonNode pod(String process) {
    return get("Deployment", process).at("/spec/template");
  }

  JsonNode executorPod(String pipeline) throws IOException {
    return YAML.readTree(get("ConfigMap", pipeline).at("/data/executor.yaml").asText());
  }

  String config(String process) {
    return get("ConfigMap", process).at("/data/kelpline.yaml").asText();
  }
}
