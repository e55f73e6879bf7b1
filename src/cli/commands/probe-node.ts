/** `netrule probe-node`: what the pods of a staged rollout run. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import { probeTraffic, serveEcho } from '../../agents/probe-traffic.js';
import { examples, repeatable } from '../options.js';
import { stdout } from '../output.js';
import { untilStopped } from '../serving.js';

const TERMINATION_LOG = '/dev/termination-log';
const PATIENCE_MS = 15_000;

interface Options {
  peer?: string[];
  service?: string[];
  size?: number;
  replySize?: number;
}

export function define(command: Command): void {
  command
    .description('probe a node for a staged rollout; the operator runs this in pods')
    .addArgument(
      new Argument('<role>', 'measure the host’s MTU, answer probes, or send them').choices([
        'host',
        'echo',
        'traffic',
      ]),
    )
    .addOption(repeatable('--peer <node=address>', 'a pod that answers'))
    .addOption(repeatable('--service <address>', 'a Service in front of those pods'))
    .option('--size <bytes>', 'of a full-size packet; by default the MTU of eth0', Number)
    .option('--reply-size <bytes>', 'of its answer; by default the same', Number)
    .addHelpText(
      'after',
      examples('netrule probe-node host', 'netrule probe-node traffic --peer worker-2=10.128.2.7 --size 1450'),
    )
    .action(run);
}

async function run(role: string, options: Options): Promise<void> {
  if (role === 'echo') {
    const stop = await serveEcho();
    return untilStopped().then(stop);
  }
  const report = JSON.stringify(
    role === 'host'
      ? { mtu: await (await import('../../agents/measure-mtu.js')).measureHostMtu() }
      : { failed: await traffic(options) },
  );
  stdout.write(`${report}\n`);
  if (existsSync(TERMINATION_LOG)) writeFileSync(TERMINATION_LOG, report);
}

function traffic({ peer = [], service: services = [], ...sizes }: Options) {
  const { size = Number(readFileSync('/sys/class/net/eth0/mtu', 'utf8')), replySize = size } = sizes;
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const peers = peer.map((text) => text.split('=')).map(([node = '', address = '']) => ({ node, address }));
  const apiServer = host ? { host, port: Number(port) } : undefined;
  return probeTraffic({ peers, services, apiServer, size, replySize, patienceMs: PATIENCE_MS });
}
