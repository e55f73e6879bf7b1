import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Command } from 'commander';
import type { ListenAddress } from '../../operator/runtime/listeners.js';
import { examples } from '../options.js';
import { stdout } from '../output.js';
import { listenOption, untilStopped } from '../serving.js';

export function define(command: Command): void {
  command
    .description('answer connectivity checks, in a network-check-target pod')
    .addOption(listenOption('HTTP', 8080))
    .addHelpText('after', examples('K8S_NODE_NAME=worker-1 netrule check-target --listen 8080'))
    .action(serve);
}

async function serve({ listen }: { listen: ListenAddress }): Promise<void> {
  const stopped = untilStopped();
  const node = process.env.K8S_NODE_NAME || 'unknown';
  const plain = (address = '') => address.replace(/^::ffff:/, '');
  const server = createServer(({ socket }, response) => {
    const line = `${plain(socket.remoteAddress)} reached ${plain(socket.localAddress)} on node ${node}\n`;
    response.writeHead(200, { 'Content-Type': 'text/plain' }).end(line);
  });
  await once(server.listen(listen.port, listen.host), 'listening');
  const { address, port } = server.address() as AddressInfo;
  stdout.write(`listening on port ${port} of ${address}\n`);
  await stopped;
  server.close();
  server.closeAllConnections();
}
