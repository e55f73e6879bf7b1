cases:
  removing an addon says what stops working:
    applied: { spec.macvtap: {}, spec.ovs: {} }
    config: { spec.ovs: {} }
    fires: { macvtap.removed: can no longer start }
