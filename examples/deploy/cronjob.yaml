# Indexes 0 to 3 each scan a shard, and index 4 merges their reports.
# docs/deploy.md says what the image and the volume need.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: driftscan
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111111111111:role/driftscan
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: driftscan-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: driftscan
spec:
  schedule: "17 5 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 5 # SHARDS + 1
      parallelism: 5
      # A shard that fails neither runs again nor stops the others.
      backoffLimitPerIndex: 0
      activeDeadlineSeconds: 4200
      template:
        spec:
          serviceAccountName: driftscan
          automountServiceAccountToken: false
          restartPolicy: Never
          terminationGracePeriodSeconds: 45
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: driftscan
              image: registry.example.com/driftscan:1
              workingDir: /tmp
              env:
                - {name: SHARDS, value: "4"}
                - {name: REPOSITORY, value: "https://git.example.com/platform/infrastructure.git"}
                - {name: REPORTS, value: /reports}
                - {name: MERGE_WAIT_SECONDS, value: "3600"}
                - {name: HOME, value: /tmp}
                - name: JOB
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/job-name']
              command: [sh, -euc]
              args:
                - |
                  git clone --quiet --depth 1 "$REPOSITORY" checkout
                  cd checkout
                  # A folder for each run, so that an old report cannot stand in for a missing one.
                  run="$REPORTS/$JOB"
                  mkdir -p "$run"
                  if [ "$JOB_COMPLETION_INDEX" -lt "$SHARDS" ]; then
                    report="$run/$JOB_COMPLETION_INDEX"
                    trap 'mv "$report.partial" "$report.json"' EXIT
                    driftscan scan --shard "$JOB_COMPLETION_INDEX/$SHARDS" --timeout 50m --fail-on none \
                      --format json > "$report.partial"
                  else
                    left=$MERGE_WAIT_SECONDS
                    while [ "$left" -gt 0 ] && [ "$(find "$run" -name '*.json' | wc -l)" -lt "$SHARDS" ]; do
                      sleep 1
                      left=$((left - 1))
                    done
                    exec driftscan report "$run"
                  fi
              resources:
                requests: {cpu: "1", memory: 2Gi}
                limits: {memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: reports, mountPath: /reports}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: reports
              persistentVolumeClaim: {claimName: driftscan-reports}
            - name: tmp
              emptyDir: {}
