import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { KubeClient } from '../kube/client.js';
import { CONFIG_MAP } from '../kube/objects.js';
import { pause, SECOND } from '../kube/time.js';

/** Changes with every probe, so that a fresh answer can be told from an old one with the same value. */
export const PROBED_AT = 'netrule.io/probed-at';

/** Marks an `unreachable` or `prohibit` route. IPv6 always has one, on loopback. */
const RTF_REJECT = 0x200;
const ZERO = /^0+$/;
const WRITE_ATTEMPTS = 10;

export interface MtuProbeOptions {
  namespace: string;
  name: string;
  /** The time between two attempts to write; by default ten seconds. */
  retryMs?: number;
}

/** Measures this host's MTU, stores it in a ConfigMap, and returns it. */
export async function probeMtu(client: KubeClient, options: MtuProbeOptions): Promise<number> {
  const mtu = await measureHostMtu();
  await publishMtu(client, mtu, options);
  return mtu;
}

/** The smallest MTU of the links that default routes of either family leave by. */
export async function measureHostMtu(): Promise<number> {
  const links = new Set((await Promise.all([ipv4Links(), ipv6Links(), ipv4MultipathLinks()])).flat());
  if (links.size === 0) throw new Error('this host has no default route, so there is no link whose MTU could be read');
  const mtus = await Promise.all([...links].map((link) => readFile(`/sys/class/net/${link}/mtu`, 'utf8')));
  return Math.min(...mtus.map(Number));
}

/** Keeps trying whatever the error: the prober starts with its Role, which may not be in force yet. */
export async function publishMtu(client: KubeClient, mtu: number, options: MtuProbeOptions): Promise<void> {
  const { namespace, name, retryMs = 10 * SECOND } = options;
  const metadata = { namespace, name, annotations: { [PROBED_AT]: new Date().toISOString() } };
  const result = { ...CONFIG_MAP, metadata, data: { mtu: String(mtu) } };
  for (let attempt = 1; ; attempt++) {
    try {
      await client.apply(result, { fieldManager: 'netrule/mtu-prober', force: true });
      return;
    } catch (error) {
      if (attempt === WRITE_ATTEMPTS) throw error;
      await pause(retryMs * (0.75 + Math.random() / 2));
    }
  }
}

async function ipv4Links(): Promise<string[]> {
  return (await readTable('/proc/net/route')).flatMap(([link = '', , , flags = '', , , , mask = '']) =>
    ZERO.test(mask) && link !== '*' && isUsable(flags) ? [link] : [],
  );
}

/** Lists each hop of a multipath route, and the routes of all tables. More links can only lower the result. */
async function ipv6Links(): Promise<string[]> {
  return (await readTable('/proc/net/ipv6_route')).flatMap(([, prefixLength = '', , , , , , , flags = '', link]) =>
    ZERO.test(prefixLength) && link && isUsable(flags) ? [link] : [],
  );
}

/**
 * /proc shows only the first hop of an IPv4 multipath route. The rest are told over netlink alone, which Node cannot
 * speak, so they are counted where iproute2 is installed.
 */
async function ipv4MultipathLinks(): Promise<string[]> {
  try {
    const { stdout } = await promisify(execFile)('ip', ['-json', '-4', 'route', 'show', 'default']);
    const routes = JSON.parse(stdout) as { nexthops?: { dev?: string }[] }[];
    return routes.flatMap(({ nexthops = [] }) => nexthops.flatMap(({ dev }) => dev ?? []));
  } catch {
    return []; // No `ip`, or BusyBox's, which has no JSON.
  }
}

function isUsable(flags: string): boolean {
  return (parseInt(flags, 16) & RTF_REJECT) === 0;
}

/** A family that is switched off has no table. */
async function readTable(file: string): Promise<string[][]> {
  const text = await readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });
  return text.split('\n').map((line) => line.trim().split(/\s+/));
}
