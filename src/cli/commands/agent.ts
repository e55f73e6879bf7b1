/** `netrule agent`: what the traffic agent's pods run. */
import type { Command } from 'commander';
import type { ListenAddress } from '../../operator/runtime/listeners.js';
import { examples } from '../options.js';
import { stdout } from '../output.js';
import { listenOption, untilStopped } from '../serving.js';

interface Options {
  listen: ListenAddress;
  servicePort?: number;
  plan: string;
}

export function define(command: Command): void {
  command
    .alias('check-target')
    .description('probe traffic from this pod, and answer the probes of others; one runs on each node')
    .addOption(listenOption('HTTP and UDP', 8080))
    .option('--service-port <port>', 'accept TCP connections here, for probes of Services', Number)
    .option('--plan <dir>', 'where the kubelet puts what the operator asks of it', '/var/run/netrule/agent')
    .addHelpText('after', examples('K8S_NODE_NAME=worker-1 netrule agent --listen 8080'))
    .action(run);
}

async function run({ listen, servicePort, plan: folder }: Options): Promise<void> {
  const stopped = untilStopped();
  const { startAgent } = await import('../../agents/traffic/agent.js');
  const print = (line: string) => stdout.write(`${line}\n`);
  const node = process.env.K8S_NODE_NAME || 'unknown';
  const { address, port } = await startAgent({ ...listen, servicePort, folder, node, print });
  print(`listening on port ${port} of ${address}`);
  await stopped;
  process.exit();
}
