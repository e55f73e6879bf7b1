base:
  data.ipam: kubernetes
  data.enable-ipv6: false

cases:
  an encrypted cluster keeps running:
    applied: { data.enable-wireguard: true }
    config: { data.enable-wireguard: true, data.enable-ipsec: false }
    fires: []

  there is one scheme:
    config: { data.enable-ipsec: true, data.enable-wireguard: true }
    verdict: rejected
    fires: oneScheme

  another scheme is disruptive:
    applied: { data.enable-ipsec: true }
    config: { data.enable-wireguard: true }
    fires: [ipsecChange, wireguardChange]

  encrypting the nodes too is disruptive:
    applied: { data.enable-wireguard: true }
    config: { data.enable-wireguard: true, data.encrypt-node: true }
    fires: nodeChange

  IPsec does not work with the host firewall:
    config: { data.enable-ipsec: true, data.enable-host-firewall: true }
    verdict: rejected
    fires: hostFirewall
