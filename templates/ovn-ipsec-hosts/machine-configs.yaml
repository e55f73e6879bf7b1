# Installs and starts libreswan on the hosts.
$for: role in ["master", "worker"]
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 80-ipsec-${{ role }}-extensions
  labels:
    machineconfiguration.openshift.io/role: ${{ role }}
  annotations:
    netrule.io/reboots: every ${{ role }} node
    # One that is there already does the same job, and is not worth a reboot.
    networkoperator.openshift.io/create-only: ''
spec:
  extensions: [ipsec]
  config:
    ignition: { version: 3.2.0 }
    systemd:
      units:
        - name: start-libreswan.service
          enabled: true
          contents: |
            [Unit]
            Description=Has libreswan running before any pod starts
            Wants=ipsec.service
            After=ipsec.service
            Before=kubelet.service

            [Service]
            Type=oneshot
            RemainAfterExit=yes
            ExecStart=/usr/bin/true

            [Install]
            WantedBy=multi-user.target
