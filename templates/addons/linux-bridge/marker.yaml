$with: { account: bridge-marker, privileged: false, hostNetwork: true, hostPID: false }
$include: [addons/common/agent-account.yaml, addons/common/marker-rights.yaml]
---
$with:
  name: bridge-marker
  selector: '${{ {name: "bridge-marker"} }}'
  account: bridge-marker
$include: addons/common/agent.yaml
spec:
  template:
    spec:
      hostNetwork: true
      priorityClassName: system-node-critical
      securityContext: { runAsNonRoot: true, runAsUser: 1001 }
      containers:
        - $include: addons/common/container.yaml
          name: bridge-marker
          image: ${{ images.LINUX_BRIDGE_MARKER_IMAGE }}
          args: [-node-name, $(NODE_NAME)]
          env:
            - $with: { name: NODE_NAME, path: spec.nodeName }
              $include: shared/field-env.yaml
          ports:
            - { name: healthport, containerPort: 8081 }
          readinessProbe:
            httpGet: &health { path: /healthz, port: healthport }
            initialDelaySeconds: 5
          livenessProbe:
            httpGet: *health
            initialDelaySeconds: 10
            periodSeconds: 20
          securityContext:
            $include: shared/unprivileged.yaml
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
