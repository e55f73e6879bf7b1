# docs/alerts.md has a section for each alert. `max by` keeps an alert the same one when the leader changes.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: netrule
  namespace: ${{ spec.namespace }}
  labels: { app.kubernetes.io/name: netrule }
spec:
  groups:
    - name: netrule
      rules:
        - alert: NetruleDown
          expr: absent(netrule_leader == 1)
          for: 10m
          labels: { severity: warning, namespace: '${{ spec.namespace }}' }
          annotations:
            summary: No netrule operator is leading, or Prometheus cannot scrape it.
            description: Edits are not judged and objects are not repaired. Look at the pods of the Deployment netrule.
        - alert: NetruleConfigRefused
          expr: max by (namespace, resource) (netrule_config_refused) == 1
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: An edit of {{ $labels.resource }} is refused.
            description: The last applied config keeps running. netrule status prints the cause and the undo.
        - alert: NetruleDegraded
          expr: >-
            max by (namespace, resource) (netrule_condition{condition="Degraded"}) == 1
            unless max by (namespace, resource) (netrule_config_refused) == 1
            unless on (namespace) netrule_traffic_outage_start_seconds
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.resource }} is Degraded.'
            description: netrule status prints the cause.
        - alert: NetruleNetworkUnavailable
          expr: max by (namespace) (netrule_condition{resource="Network", condition="Available"}) == 0
          for: 30m
          labels: { severity: critical }
          annotations:
            summary: The cluster's network has not become Available.
            description: Pods may get no addresses. netrule status names the workloads that are not ready.
        - alert: NetruleProgressingTooLong
          expr: >-
            max by (namespace, resource) (netrule_condition{condition="Progressing"}) == 1
            unless on (namespace) netrule_rollout_state{state=~"running|waiting|paused|rolling_back"} == 1
          for: 2h
          labels: { severity: warning }
          annotations:
            summary: '{{ $labels.resource }} has been Progressing for two hours.'
            description: netrule status says what it waits for.
        - alert: NetruleControllerFailing
          expr: >-
            max by (namespace, source) (
              netrule_controller_faults{source!~"clusterConfig|operatorConfig|rollout|workloads|traffic|addons"}
            ) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: netrule's {{ $labels.source }} controller is failing.
            description: The operator's log has the cause, in lines that say "not reconciled" or "watch failed".
        - alert: NetruleRepairLoop
          expr: sum by (namespace, resource) (increase(netrule_repairs_total[10m])) > 3
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Something keeps changing the objects of {{ $labels.resource }}.
            description: netrule keeps changing them back. Its Repaired Events name the other writer.
        - alert: NetruleRolloutWaiting
          expr: max by (namespace) (netrule_rollout_state{state=~"waiting|paused"}) == 1
          for: 1h
          labels: { severity: warning }
          annotations:
            summary: A staged rollout has been waiting or paused for an hour.
            description: The network is between two configs. netrule status says what the rollout waits for.
        - alert: NetruleRolledBack
          expr: max by (namespace) (netrule_rollout_state{state=~"rolling_back|rolled_back"}) == 1
          for: 1m
          labels: { severity: warning }
          annotations:
            summary: A change of the network failed its checks, and netrule took it back.
            description: It is not tried again until the spec is edited. netrule status names the check that failed.
        - alert: NetruleRolloutHalted
          expr: max by (namespace) (netrule_rollout_state{state="halted"}) == 1
          for: 1m
          labels: { severity: critical }
          annotations:
            summary: A change of the network failed, and netrule could not take it back.
            description: Traffic between some nodes may be lost. netrule status names them.
        - alert: NetruleTrafficFailing
          expr: max by (namespace, cause, suspect) (netrule_traffic_outage_start_seconds)
          labels: { severity: critical }
          annotations:
            summary: Since {{ $value | humanizeTimestamp }}, {{ $labels.cause }}.
            description: 'The top suspect: {{ $labels.suspect }}. netrule status lists the others.'
        - alert: NetruleTrafficUncertain
          expr: max by (namespace) (netrule_traffic_state{state="uncertain"}) == 1
          for: 30m
          labels: { severity: warning }
          annotations:
            summary: Some nodes have had no result from their traffic agent for 30 minutes.
            description: An outage there would not be seen. netrule status names the nodes, and says why.
