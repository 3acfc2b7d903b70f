{{- /* What the schema cannot say. It renders nothing, or fails with every problem at once. */}}
{{- $problems := list }}
{{- $pipelines := include "kelpline.pipelines" . | fromJson }}

{{- if not .Values.source }}
  {{- $problems = append $problems "source is missing: give the folder to watch, as seaweedfs://host:8888/path." }}
{{- end }}
{{- if not .Values.kafka }}
  {{- $problems = append $problems "kafka is missing: give its host:port." }}
{{- end }}
{{- if not $pipelines }}
  {{- $problems = append $problems "pipelines is empty: add one with a folder and a table, as in ci/example-values.yaml." }}
{{- end }}

{{- if and .Values.catalog.secret.keys (not .Values.catalog.secret.name) }}
  {{- $problems = append $problems "catalog.secret.name is missing: give the Secret that has those keys." }}
{{- end }}

{{- /* Options in the wrong place, and secrets in the open. */}}
{{- $places := dict "options" .Values.options "notifier.options" .Values.notifier.options "pipelineDefaults.options" .Values.pipelineDefaults.options "catalog.properties" .Values.catalog.properties }}
{{- range $name, $own := .Values.pipelines }}
  {{- $_ := set $places (printf "pipelines.%s.options" $name) $own.options }}
{{- end }}
{{- range $place, $options := $places }}
  {{- range $name, $value := $options }}
    {{- $key := lower $name }}
    {{- $problem := "" }}
    {{- if and (ne $place "options") (has $key (list "quietperiod" "maxquietwait")) }}
      {{- $problem = "must be the same for the notifier and every pipeline: move it to the top-level options" }}
    {{- else if or (and (eq $place "options") (has $key (list "completion" "pathglobfilter" "exclude" "modifiedafter" "tableperfolder"))) (and (eq $place "notifier.options") (eq $key "completion")) }}
      {{- $problem = "belongs to a pipeline: move it there, or to pipelineDefaults.options" }}
    {{- else if and $.Values.onePod (hasPrefix "pipelines." $place) (regexMatch `^(spark\.|kafka\.|catalog\.|filer|ledgercachesize$)` $key) }}
      {{- $problem = "holds for the whole process with onePod: move it to pipelineDefaults.options" }}
    {{- else if or (and (regexMatch "(secret|password|token|credential|authorization|secret-access-key|secret\\.key|encryption\\.key|keystore\\.key)$" $key) (not (contains "${" $value))) (and (hasSuffix "jaas.config" $key) (regexMatch `(?i)(password|secret)\s*=\s*["']?[^"'$\s]` $value)) }}
      {{- $wayOut := ternary "name its key in a Secret under catalog.secret" "write ${NAME} for the secret, and set NAME from a Secret under env" (eq $place "catalog.properties") }}
      {{- $problem = printf "would be readable in a ConfigMap: %s" $wayOut }}
    {{- end }}
    {{- with $problem }}
      {{- $problems = printf "%s: %s %s." $place $name . | append $problems }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $sharedModes := include "kelpline.sharedCompletionModes" $pipelines | fromJson }}
{{- $users := dict }}
{{- $tablesPerFolder := dict }}
{{- range $name, $it := $pipelines }}
  {{- if $it.tablePerFolder }}
    {{- $_ := set $tablesPerFolder $name $it }}
  {{- end }}
{{- end }}
{{- range $name, $it := $pipelines }}
  {{- $own := list }}

  {{- if $.Values.onePod }}
    {{- range $key, $_ := pick (get $.Values.pipelines $name) "resources" "executors" "env" "envFrom" "volumes" "volumeMounts" }}
      {{- $own = printf "with onePod, all pipelines share their %s: move it to pipelineDefaults" $key | append $own }}
    {{- end }}
  {{- end }}

  {{- range $role, $location := pick $it "table" "checkpoint" }}
    {{- if and (eq $role "table") (hasPrefix "iceberg:" $location) }}
      {{- if not (hasKey $it.options "catalog.uri") }}
        {{- $own = printf "the table %s is in a catalog: give its address as catalog.properties.uri" $location | append $own }}
      {{- end }}
      {{- if not $it.checkpoint }}
        {{- $own = printf "the table %s has no room for its checkpoint: give it one outside the table's bucket" $location | append $own }}
      {{- end }}
    {{- else if not (regexMatch "^(seaweedfs|s3a)://" $location) }}
      {{- /* The deepest mount decides. A variable could lead anywhere. */}}
      {{- $path := printf "%s/" (clean $location) }}
      {{- $deepest := "" }}
      {{- $lasts := false }}
      {{- range $mount := append $it.volumeMounts (dict "name" "" "mountPath" "/tmp") }}
        {{- $at := printf "%s/" (clean $mount.mountPath) }}
        {{- if and (hasPrefix $at $path) (gt (len $at) (len $deepest)) }}
          {{- $deepest = $at }}
          {{- $lasts = false }}
          {{- range $it.volumes }}
            {{- if and (eq .name $mount.name) (or .persistentVolumeClaim .nfs) (not $mount.readOnly) }}
              {{- $lasts = true }}
            {{- end }}
          {{- end }}
        {{- end }}
      {{- end }}
      {{- if or (not $lasts) (contains "${" $location) }}
        {{- $own = printf "the %s %s would be on the pod's own disk, and be lost with the pod. Use seaweedfs://, s3a://, or a plain path on a writable persistentVolumeClaim or nfs volume" $role $location | append $own }}
      {{- end }}
    {{- end }}
    {{- with get $users (clean $location) }}
      {{- $own = printf "the %s %s is also %s: give each a folder of its own" $role $location . | append $own }}
    {{- end }}
    {{- range $otherName, $other := $tablesPerFolder }}
      {{- if and (ne $otherName $name) (hasPrefix (printf "%s%s" (clean $other.table) (ternary "." "/" (hasPrefix "iceberg:" $other.table))) (clean $location)) }}
        {{- $own = printf "the %s %s is among the tables that %s makes with tablePerFolder: put it outside %s" $role $location $otherName $other.table | append $own }}
      {{- end }}
    {{- end }}
    {{- $_ := printf "the %s of %s" $role $name | set $users (clean $location) }}
  {{- end }}

  {{- $modes := include "kelpline.completionModes" $it | fromJson }}
  {{- range $folder, $shared := $sharedModes }}
    {{- $mode := $shared }}
    {{- /* Keys come sorted, so the last that matches is the deepest. */}}
    {{- range $ruled, $ruledMode := $modes }}
      {{- if hasPrefix $ruled $folder }}
        {{- $mode = $ruledMode }}
      {{- end }}
    {{- end }}
    {{- if ne $mode $shared }}
      {{- $own = printf "it has completion=%s for %s, where another pipeline has %s. They share the notices, so give both the same completion" $mode $folder $shared | append $own }}
    {{- end }}
  {{- end }}

  {{- range $own }}
    {{- $problems = printf "pipelines.%s: %s." $name . | append $problems }}
  {{- end }}
{{- end }}

{{- range $name, $it := include "kelpline.drivers" . | fromJson }}
  {{- $own := list }}

  {{- if or (gt (len $it.name) 63) (not (regexMatch "^[a-z][a-z0-9-]*$" $it.name)) }}
    {{- $own = printf "%s cannot name a Service: use at most 63 letters, digits and dashes, starting with a letter, for the release and the pipeline together" $it.name | append $own }}
  {{- end }}

  {{- if and $it.executors.pods (not $.Values.sparkSecret.name) }}
    {{- $own = append $own "executor pods need sparkSecret.name. Make one with: kubectl create secret generic kelpline --from-literal=sparkSecret=\"$(openssl rand -hex 32)\"" }}
  {{- end }}
  {{- range $set, $_ := dict "root" $ "it" $it | include "kelpline.sparkOptions" | fromYaml }}
    {{- range $option, $_ := $it.options }}
      {{- if eq (lower $option) (lower $set) }}
        {{- $own = printf "the chart sets %s: remove it, and see the value executors" $set | append $own }}
      {{- end }}
    {{- end }}
  {{- end }}

  {{- range $own }}
    {{- $problems = printf "%s: %s." (ternary "onePod" (printf "pipelines.%s" $name) (empty $name)) . | append $problems }}
  {{- end }}
{{- end }}

{{- with $problems }}
  {{- printf "\n- %s" (join "\n- " .) | fail }}
{{- end }}
