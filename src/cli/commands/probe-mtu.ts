import type { Command } from 'commander';
import { examples } from '../options.js';
import { stdout } from '../output.js';

export function define(command: Command): void {
  command
    .description('measure this host’s MTU and store it in a ConfigMap; the operator runs this in a Job')
    .option('--namespace <namespace>', 'the ConfigMap’s namespace', 'openshift-network-operator')
    .option('--name <name>', 'the ConfigMap’s name', 'mtu')
    .addHelpText('after', examples('netrule probe-mtu --namespace=openshift-network-operator --name=mtu'))
    .action(async (options: { namespace: string; name: string }) => {
      const [{ connect }, { probeMtu }] = await Promise.all([
        import('../../kube/client.js'),
        import('../../agents/measure-mtu.js'),
      ]);
      const client = await connect();
      try {
        stdout.write(`${await probeMtu(client, options)}\n`);
      } finally {
        client.close();
      }
    });
}
