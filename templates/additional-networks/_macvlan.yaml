# The CNI config of a SimpleMacvlan network. It has no name: Multus gives it the definition's. With: macvlan, static.
|-
  ${{ toJSON({
    cniVersion: "0.3.1",
    type: "macvlan",
    master: macvlan.master,
    mode: lower(macvlan.mode ?? "Bridge"),
    mtu: if (macvlan.mtu ?? 0) == 0 then null else macvlan.mtu,
    ipam: if (macvlan.ipamConfig.type ?? "DHCP") == "DHCP" then {type: "dhcp"} else {
      type: "static",
      routes: map(hop in static.routes: {dst: network(hop.destination), gw: hop.gateway}),
      addresses: map(own in static.addresses: {address: own.address, gateway: own.gateway}),
      dns: if has(static.dns) then {nameservers: static.dns.nameservers, domain: static.dns.domain, search: static.dns.search} else null,
      capabilities: if has(static.addresses) then null else ["ips"],
    },
  }) }}
