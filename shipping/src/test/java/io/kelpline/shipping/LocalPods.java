package io.kelpline.shipping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Does a kubelet's work with local processes: runs the image's entry point with a pod's arguments,
 * variables and files. Each pod's {@code /etc/kelpline} and {@code /tmp} move into a folder.
 */
record LocalPods(Path folder, Path entrypoint, ApiServer api, Processes processes) {
  Processes.Child run(JsonNode pod, String... moreArguments) throws Exception {
    String name = pod.at("/metadata/name").asText();
    Path root = folder.resolve(name);
    JsonNode container = pod.at("/spec/containers/0");
    for (JsonNode mount : container.path("volumeMounts")) {
      Path at = Files.createDirectories(Path.of(root + mount.path("mountPath").asText()));
      fill(at, Manifests.named(pod.at("/spec/volumes"), mount.path("name").asText()), root);
    }

    Map<String, String> environment = new HashMap<>();
    for (JsonNode variable : container.path("env")) {
      environment.put(variable.path("name").asText(), moved(value(variable, name), root));
    }
    environment.put("TMPDIR", root + "/tmp");
    environment.computeIfPresent("SPARK_LOCAL_DIRS", (unused, path) -> root + path);
    if (pod.at("/spec/automountServiceAccountToken").asBoolean()) {
      String account = pod.at("/spec/serviceAccountName").asText();
      environment.put("KUBECONFIG", api.kubeconfigOf(account).toString());
    }

    List<Object> command = new ArrayList<>(List.of(entrypoint));
    container.path("args").forEach(argument -> command.add(moved(argument.asText(), root)));
    command.addAll(List.of(moreArguments));
    return processes.start(name, environment, command);
  }

  // What a driver tells its executors holds the driver's folder, and each must use its own.
  private String moved(String text, Path root) {
    return text.replaceAll(Pattern.quote(folder + "/") + "[^/]+", "")
        .replace("/etc/kelpline/", root + "/etc/kelpline/");
  }

  private void fill(Path at, JsonNode volume, Path root) throws IOException, InterruptedException {
    if (volume.has("configMap")) {
      JsonNode map =
          api.get(ApiServer.CORE + "/configmaps/" + volume.at("/configMap/name").asText());
      for (var file : map.path("data").properties()) {
        String text = file.getValue().asText();
        // The executors' template goes back to the API server, with the paths of a real pod.
        Files.writeString(
            at.resolve(file.getKey()),
            file.getKey().equals("executor.yaml") ? text : moved(text, root));
      }
    }
    for (JsonNode item : volume.at("/secret/items")) {
      Files.writeString(
          at.resolve(item.path("path").asText()),
          secret(volume.at("/secret/secretName"), item.path("key")));
    }
  }

  private String value(JsonNode variable, String podName) throws IOException, InterruptedException {
    JsonNode reference = variable.at("/valueFrom/secretKeyRef");
    if (!reference.isMissingNode()) {
      return secret(reference.path("name"), reference.path("key"));
    }
    return switch (variable.at("/valueFrom/fieldRef/fieldPath").asText()) {
      case "status.podIP" -> "127.0.0.1";
      case "metadata.name" -> podName;
      default -> variable.path("value").asText();
    };
  }

  private String secret(JsonNode name, JsonNode key) throws IOException, InterruptedException {
    JsonNode data = api.get(ApiServer.CORE + "/secrets/" + name.asText()).path("data");
    return new String(Base64.getDecoder().decode(data.required(key.asText()).asText()), UTF_8);
  }
}
