$include: addons/common/namespace.yaml
---
$with: { name: secondary, namespace: '${{ facts.operandNamespace }}' }
$include: shared/account.yaml
---
$with: { name: secondary }
$include: shared/cluster-role.yaml
rules:
  - apiGroups: [kubevirt.io]
    resources: [virtualmachineinstances]
    verbs: [get, list, watch]
---
$with: { name: secondary, role: secondary, account: secondary, namespace: '${{ facts.operandNamespace }}' }
$include: shared/cluster-binding.yaml
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: secondary-dns
  namespace: ${{ facts.operandNamespace }}
data:
  DOMAIN: ${{ .domain ?? "" }}
  NAME_SERVER_IP: ${{ .nameServerIP ?? "" }}
  Corefile:
    $include: addons/kube-secondary-dns/Corefile
---
$with:
  name: secondary-dns
  selector: '${{ {"k8s-app": "secondary-dns"} }}'
  account: secondary
  user: 1000
$include: addons/common/controller.yaml
spec:
  template:
    spec:
      containers:
        - $include: addons/common/controller-container.yaml
          name: secondary-dns
          image: ${{ images.CORE_DNS_IMAGE }}
          args: [-conf, /etc/coredns/Corefile]
          ports:
            - { name: dns, containerPort: 5353, protocol: UDP }
          readinessProbe:
            httpGet: { path: /ready, port: 8083 }
            initialDelaySeconds: 5
          livenessProbe:
            httpGet: { path: /health, port: 8082 }
            initialDelaySeconds: 15
            periodSeconds: 20
          resources: &resources
            requests: { cpu: 100m, memory: 70Mi }
          volumeMounts:
            - { name: config, mountPath: /etc/coredns, readOnly: true }
            - { name: zones, mountPath: /zones, readOnly: true }
        - $include: [addons/common/controller-container.yaml, addons/common/manager-probes.yaml]
          name: status-monitor
          image: ${{ images.KUBE_SECONDARY_DNS_IMAGE }}
          env:
            $for: variable in ["DOMAIN", "NAME_SERVER_IP"]
            name: ${{ variable }}
            valueFrom:
              configMapKeyRef:
                name: secondary-dns
                key: ${{ variable }}
          resources: *resources
          volumeMounts:
            - { name: zones, mountPath: /zones }
      volumes:
        - name: config
          configMap:
            name: secondary-dns
            items: [{ key: Corefile, path: Corefile }]
        - { name: zones, emptyDir: {} }
---
$include: addons/common/controller-egress.yaml
---
$with:
  name: allow-ingress-to-secondary-dns
  selector: '${{ {"k8s-app": "secondary-dns"} }}'
  protocol: UDP
  port: 5353
$include: addons/common/controller-ingress.yaml
