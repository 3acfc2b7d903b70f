{{/* What each process is told. The templates that yield JSON are read back with fromJson. */}}

{{/* Takes root, and as `own` a pipeline's values. Fills in its defaults, the catalog and the lists for every pod. */}}
{{- define "kelpline.withDefaults" -}}
{{- $defaults := .root.Values.pipelineDefaults }}
{{- $it := mergeOverwrite (deepCopy $defaults) (deepCopy .own) }}
{{- range $list := list "env" "envFrom" "volumes" "volumeMounts" }}
  {{- $_ := concat (get $.root.Values $list) (get $defaults $list) (get $.own $list | default list) | set $it $list }}
{{- end }}
{{- $catalog := dict }}
{{- range $property, $value := .root.Values.catalog.properties }}
  {{- $_ := set $catalog (printf "catalog.%s" $property) $value }}
{{- end }}
{{- $secret := .root.Values.catalog.secret }}
{{- range $property, $key := $secret.keys }}
  {{- $variable := regexReplaceAll "[^A-Z0-9]" (upper $property) "_" | printf "KELPLINE_CATALOG_%s" }}
  {{- $_ := printf "${%s}" $variable | set $catalog (printf "catalog.%s" $property) }}
  {{- $_ := dict "name" $variable "valueFrom" (dict "secretKeyRef" (dict "name" $secret.name "key" $key)) | append $it.env | set $it "env" }}
{{- end }}
{{- $_ := list $catalog .root.Values.options $defaults.options .own.options | include "kelpline.joinOptions" | fromJson | set $it "options" }}
{{- toJson $it }}
{{- end }}

{{/* Each pipeline by name. Its `name` is that of its driver. */}}
{{- define "kelpline.pipelines" -}}
{{- $all := dict }}
{{- $release := include "kelpline.name" . }}
{{- range $name, $own := .Values.pipelines }}
  {{- $it := dict "root" $ "own" $own | include "kelpline.withDefaults" | fromJson }}
  {{- $_ := trimSuffix "/" $own.folder | set $it "folder" }}
  {{- $_ := printf "%s/%s" (trimSuffix "/" $.Values.source) $it.folder | trimSuffix "/" | set $it "source" }}
  {{- $_ := ternary $release (printf "%s-%s" $release $name) (not (empty $.Values.onePod)) | set $it "name" }}
  {{- range $option, $value := $it.options }}
    {{- if and (eq (lower $option) "tableperfolder") (eq (lower (trim $value)) "true") }}
      {{- $_ := set $it "tablePerFolder" true }}
    {{- end }}
  {{- end }}
  {{- $_ := set $all $name $it }}
{{- end }}
{{- toJson $all }}
{{- end }}

{{/* The drivers, each with the `settings` of its file. A pipeline's own is under its name, and that of all under "". */}}
{{- define "kelpline.drivers" -}}
{{- $pipelines := include "kelpline.pipelines" . | fromJson }}
{{- if .Values.onePod }}
  {{- $driver := dict "root" . "own" dict | include "kelpline.withDefaults" | fromJson }}
  {{- $_ := include "kelpline.name" . | set $driver "name" }}
  {{- $_ := dict "source" .Values.source | set $driver "settings" }}
  {{- $_ := set $driver "suspended" true }}
  {{- $_ := set $driver "pipelines" dict }}
  {{- range $name, $it := $pipelines }}
    {{- $own := get $.Values.pipelines $name }}
    {{- $_ := merge (pick $it "folder" "table" "checkpoint" "suspended") (pick $own "options") | set $driver.pipelines $name }}
    {{- $_ := and $driver.suspended $it.suspended | set $driver "suspended" }}
  {{- end }}
  {{- dict "" $driver | toJson }}
{{- else }}
  {{- range $pipelines }}
    {{- $_ := pick . "source" "table" "checkpoint" | set . "settings" }}
  {{- end }}
  {{- toJson $pipelines }}
{{- end }}
{{- end }}

{{/* Takes a list of maps, of which the later win. The names of options ignore case. */}}
{{- define "kelpline.joinOptions" -}}
{{- $joined := dict }}
{{- $spelling := dict }}
{{- range . }}
  {{- range $name, $value := . }}
    {{- $_ := get $spelling (lower $name) | unset $joined }}
    {{- $_ := set $spelling (lower $name) $name }}
    {{- $_ := set $joined $name $value }}
  {{- end }}
{{- end }}
{{- toJson $joined }}
{{- end }}

{{/* A pipeline's `completion` as modes by folder, each written /a/b/ from the notifier's source. */}}
{{- define "kelpline.completionModes" -}}
{{- $top := printf "/%s/" .folder | replace "//" "/" }}
{{- $modes := dict $top "auto" }}
{{- range $name, $value := .options }}
  {{- if eq (lower $name) "completion" }}
    {{- range $rule := splitList "," $value }}
      {{- $parts := splitList "=" $rule }}
      {{- $folder := printf "%s%s/" $top (initial $parts | join "=" | trim | trimSuffix "/") | replace "//" "/" }}
      {{- $_ := last $parts | trim | lower | set $modes $folder }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toJson $modes }}
{{- end }}

{{/* Takes the pipelines. The notifier decides when a file is complete, so it needs all their rules. */}}
{{- define "kelpline.sharedCompletionModes" -}}
{{- $modes := dict }}
{{- range . }}
  {{- $_ := include "kelpline.completionModes" . | fromJson | merge $modes }}
{{- end }}
{{- toJson $modes }}
{{- end }}

{{- define "kelpline.notifierOptions" -}}
{{- $modes := include "kelpline.pipelines" . | fromJson | include "kelpline.sharedCompletionModes" | fromJson }}
{{- $completion := dict }}
{{- if has "marker" (values $modes) }}
  {{- $rules := list }}
  {{- range $folder, $mode := $modes }}
    {{- $rules = ternary $mode (printf "%s=%s" (trimAll "/" $folder) $mode) (eq $folder "/") | append $rules }}
  {{- end }}
  {{- $_ := join "," $rules | set $completion "completion" }}
{{- end }}
{{- list .Values.options .Values.notifier.options $completion | include "kelpline.joinOptions" }}
{{- end }}

{{/* Takes root and a driver as `it`. Users cannot set what this sets. */}}
{{- define "kelpline.sparkOptions" -}}
{{- $executors := .it.executors -}}
spark.app.name: {{ .it.name | quote }}
{{- if not $executors.pods }}
spark.master: "local[{{ int $executors.cores }}]"
{{- else }}
spark.master: {{ printf "k8s://%s" .root.Values.apiServer | toJson }}
spark.driver.host: ${KELPLINE_POD_IP}
spark.driver.port: "7078"
spark.blockManager.port: "7079"
spark.executor.instances: "{{ int $executors.pods }}"
spark.executor.cores: "{{ int $executors.cores }}"
spark.executor.memory: {{ $executors.memory | quote }}
spark.executor.memoryOverhead: {{ $executors.memoryOverhead | quote }}
# Otherwise the evictions of years add up, and end the driver.
spark.executor.failuresValidityInterval: 1h
spark.kubernetes.namespace: {{ .root.Release.Namespace | quote }}
spark.kubernetes.container.image: {{ include "kelpline.image" .root | toJson }}
spark.kubernetes.container.image.pullPolicy: {{ .root.Values.image.pullPolicy }}
spark.kubernetes.executor.podTemplateFile: /etc/kelpline/config/executor.yaml
# Makes the driver's pod their owner, so that they are deleted with it.
spark.kubernetes.driver.pod.name: ${KELPLINE_POD_NAME}
# With these four, Spark needs no right to ConfigMaps, Services or claims.
spark.kubernetes.executor.disableConfigMap: "true"
spark.kubernetes.driver.service.deleteOnTermination: "false"
spark.kubernetes.driver.ownPersistentVolumeClaim: "false"
spark.kubernetes.driver.reusePersistentVolumeClaim: "false"
# Tasks carry the options, secrets included. Without a file, Spark would write its own secret into each pod's spec.
spark.authenticate: "true"
spark.authenticate.secret.file: /etc/kelpline/spark/secret
spark.network.crypto.enabled: "true"
spark.network.crypto.cipher: AES/GCM/NoPadding
spark.network.crypto.authEngineVersion: "2"
spark.network.crypto.saslFallback: "false"
{{- end }}
{{- end }}

{{/* The file for -c. Takes root, settings, options and perhaps pipelines. JSON is also YAML, whatever it holds. */}}
{{- define "kelpline.configFile" -}}
{{- range $key, $value := .settings -}}
{{ $key }}: {{ toJson $value }}
{{ end -}}
kafka: {{ toJson .root.Values.kafka }}
topic: {{ toJson .root.Values.topic }}
http: "0.0.0.0:9470"
options:
{{- range $name, $value := .options }}
  {{ toJson $name }}: {{ toJson $value }}
{{- end }}
{{- with .pipelines }}
pipelines:
  {{- range $name, $pipeline := . }}
  {{ toJson $name }}: {{ toJson $pipeline }}
  {{- end }}
{{- end }}
{{- end }}
