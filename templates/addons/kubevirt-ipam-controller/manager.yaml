# On OpenShift the platform owns this CRD.
$if: not facts.openshift
$include: shared/ipam-claim-crd.yaml
---
$with:
  name: ${{ manager }}
  selector: ${{ pods }}
  account: ${{ manager }}
  user: 65532
$include: addons/common/controller.yaml
spec:
  replicas: 2
  template:
    spec:
      containers:
        - $include: [addons/common/controller-container.yaml, addons/common/manager-probes.yaml]
          name: manager
          image: ${{ images.KUBEVIRT_IPAM_CONTROLLER_IMAGE }}
          command: [/manager]
          args:
            - --leader-elect
            - --certificates-dir=/etc/ipam-controller/certificates
            - $include: addons/common/tls-args.yaml
            - $if: has(nadNamespace)
              $then: --default-network-nad-namespace=${{ nadNamespace }}
          ports:
            - { name: webhook-server, containerPort: 9443 }
          resources:
            requests: { cpu: 10m, memory: 128Mi }
          volumeMounts:
            - { name: cert, mountPath: /etc/ipam-controller/certificates, readOnly: true }
      volumes:
        - { name: cert, secret: { secretName: '${{ secret }}' } }
---
$include: addons/common/controller-egress.yaml
---
$with:
  name: kubevirt-ipam-controller-allow-ingress-to-ipam-ext-webhook
  selector: ${{ pods }}
  protocol: TCP
  port: 9443
$include: addons/common/controller-ingress.yaml
