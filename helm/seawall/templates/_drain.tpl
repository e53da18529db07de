{{/* Whole seconds, rounded up, in a duration such as "90 s", "1m30s" or "1.5h". Takes (list KEY VALUE). */}}
{{- define "seawall.seconds" -}}
{{- $text := last . | toString | lower | nospace -}}
{{- $part := "([0-9]*\\.?[0-9]+)(msec|ms|milliseconds?|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d)" -}}
{{- if not (regexMatch (printf "^(0|(%s)+)$" $part) $text) -}}
  {{- fail (printf "config.%s is %q, and the pods' grace period follows it. Write a plain duration, such as 90s or 1m30s." (first .) (last . | toString)) -}}
{{- end -}}
{{- $unitMs := dict "s" 1000 "m" 60000 "h" 3600000 "d" 86400000 -}}
{{- $ms := 0.0 -}}
{{- range regexFindAll $part $text -1 -}}
  {{- $unit := regexFind "[a-z]+" . -}}
  {{- $scale := ternary 1 (get $unitMs (trunc 1 $unit)) (regexMatch "^(ms|milli)" $unit) -}}
  {{- $ms = addf $ms (mulf (trimSuffix $unit .) $scale) -}}
{{- end -}}
{{- divf $ms 1000 | ceil | int -}}
{{- end }}

{{/* The longest that a request may run: the largest `timeouts.total` anywhere in a config. */}}
{{- define "seawall.longestRequestSeconds" -}}
{{- $longest := include "seawall.seconds" (list "timeouts.total" ((.timeouts).total | default "10m")) -}}
{{- range $section, $entries := pick . "models" "routes" -}}
  {{- range $name, $entry := $entries -}}
    {{- with (($entry).timeouts).total -}}
      {{- $longest = max $longest (include "seawall.seconds" (list (printf "%s.%s.timeouts.total" $section $name) .)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $longest -}}
{{- end }}

{{- define "seawall.gracePeriodSeconds" -}}
{{- $config := include "seawall.config" . | fromYaml -}}
{{- $drain := $config.server.drain | default dict -}}
{{- $seconds := include "seawall.seconds" (list "server.drain.delay" (dig "delay" "5s" $drain)) -}}
{{- if hasKey $drain "timeout" -}}
  {{- $seconds = add $seconds (include "seawall.seconds" (list "server.drain.timeout" $drain.timeout)) -}}
{{- else -}}
  {{- $seconds = add $seconds (include "seawall.longestRequestSeconds" $config) -}}
{{- end -}}
{{- /* The last ten seconds are for writing usage to Redis and closing. */ -}}
{{- add $seconds 10 -}}
{{- end }}
