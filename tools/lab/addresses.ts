/** The lab's addresses. They exist only inside its namespaces, so every lab has the same ones. */

export const FAMILIES = [4, 6] as const;
export type Family = (typeof FAMILIES)[number];

/** The network between the machines. The control plane is host 1, and node N is host 10 + N. */
export const MACHINE_PREFIX = { 4: 24, 6: 64 };
export const hostAddresses = (host: number) => ({ 4: `10.132.77.${host}`, 6: `fd77::${host}` });
export const CONTROL_PLANE = hostAddresses(1);
export const API_PORT = 6443;

export const POD_POOLS = {
  4: { cidr: '10.128.0.0/14', hostPrefix: 23 },
  6: { cidr: 'fd01::/48', hostPrefix: 64 },
};
export const SERVICE_POOLS = { 4: '172.30.0.0/16', 6: 'fd02::/112' };
export const API_SERVICE_ADDRESS = '172.30.0.1';

export const MAX_NODES = 9;
export const MAX_MTU = 9000;
