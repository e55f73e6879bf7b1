/** A small CRD of a kind that no built-in rule knows. */
const text = { type: 'string' };
const properties = {
  acls: { type: 'array', items: { type: 'object', properties: { match: text } } },
  cidrBlock: { ...text, description: 'The range that pods get\n  their addresses from. It may hold two.' },
  excludeIps: { type: 'array', items: text },
  protocol: { ...text, enum: ['IPv4', 'IPv6'], default: 'IPv4' },
  'gateway-port': { 'x-kubernetes-int-or-string': true },
  dhcp: { type: 'object', properties: { when: { type: 'boolean' }, mtu: { type: 'integer' } } },
  labels: { type: 'object', additionalProperties: text },
  extra: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
};
const spec = { type: 'object', required: ['cidrBlock'], properties };

export const SUBNET_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'subnets.kubeovn.io' },
  spec: {
    group: 'kubeovn.io',
    scope: 'Cluster',
    names: { kind: 'Subnet', plural: 'subnets' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
      },
    ],
  },
};
