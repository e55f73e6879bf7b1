/** `npm run lab`: netrule on three real nodes. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname } from 'node:path';
import { Command, Option } from 'commander';
import { messageOf } from '../../src/kube/errors.js';
import { cacheFolder } from '../control-plane/cache.js';
import { show, step } from '../narration.js';
import { missingHostPackages } from './host.js';
import { attachLab, type Lab, startLab, whyNoLab } from './index.js';
import { SCRIPTS } from './namespaces.js';
import { replaceOperator } from './netrule.js';
import { routeToServices } from './services.js';
import { tour } from './tour.js';

interface Flags {
  keep?: boolean;
  serve?: boolean;
  reload?: boolean;
  images?: string;
}

const flags = new Command('npm run lab --')
  .description('Runs netrule on three real nodes on this machine, shows it at work, and removes them.')
  .option('--keep', 'then give a shell with kubectl, and remove the lab when that ends')
  .addOption(new Option('--serve', 'only start the nodes, and keep them until Ctrl-C').conflicts('keep'))
  .addOption(
    new Option(
      '--reload',
      "rebuild netrule's image for the lab that NETRULE_LAB names, and restart the operator",
    ).conflicts(['keep', 'serve']),
  )
  .option('--images <folder>', 'load the image archives in this folder on every node')
  .parse()
  .opts<Flags>();

function announce(): void {
  const packages = missingHostPackages();
  step('What this installs, unless it is there already');
  show(`Into ${cacheFolder(process.env)} (about 3 GB):`);
  show('  from conda-forge: Kubernetes, etcd, CoreDNS and Node.js');
  show('  from Debian: a small system with containerd, runc, the CNI plugins and network tools');
  show(packages.length > 0 ? `On this machine, with apt-get: ${packages.join(', ')}` : 'On this machine: nothing');
  show("The lab runs in namespaces of its own, and changes neither this machine's network nor its kernel settings.");
}

function shellEnv(lab: Lab) {
  const PATH = [dirname(lab.kubectlPath), SCRIPTS, process.env.PATH].join(delimiter);
  return { NETRULE_LAB: lab.folder, KUBECONFIG: lab.kubeconfig, PATH };
}

async function shell(lab: Lab): Promise<void> {
  step('A shell for the lab. Try `kubectl get pods -A` or `on node-1 ip route`. `exit` removes the lab.');
  // Ctrl-C is for what runs in the shell.
  const ignore = () => {};
  process.on('SIGINT', ignore);
  // Start-up files could point KUBECONFIG at another cluster.
  const env = { ...process.env, ...shellEnv(lab), PS1: 'lab$ ' };
  await once(spawn('bash', ['--norc'], { stdio: 'inherit', env }), 'exit');
  process.off('SIGINT', ignore);
}

async function serve(lab: Lab): Promise<void> {
  step('Running until Ctrl-C. In another terminal:');
  show(`export NETRULE_LAB=${lab.folder} KUBECONFIG=${lab.kubeconfig}`);
  show(`export PATH=${dirname(lab.kubectlPath)}:${SCRIPTS}:$PATH`);
  // The lab removes itself on a signal.
  await new Promise(() => setInterval(() => {}, 2 ** 30));
}

async function reload(lab: Lab): Promise<void> {
  await lab.rebuildImages(step);
  step('Restarting the operator');
  await replaceOperator(lab);
}

let lab: Lab | undefined;
try {
  const reason = await whyNoLab();
  if (reason) throw new Error(`${reason}. \`npm start\` shows the operator without nodes, and needs no root.`);
  if (flags.reload) {
    if (!process.env.NETRULE_LAB) throw new Error('--reload needs NETRULE_LAB, which --serve prints and --keep sets');
    await reload((lab = await attachLab(process.env.NETRULE_LAB)));
  } else {
    announce();
    lab = await startLab({ images: flags.images, progress: step });
    if (!flags.serve) await tour(lab);
    if (flags.serve || flags.keep) await routeToServices(lab);
    if (flags.serve) await serve(lab);
    if (flags.keep) await shell(lab);
    step('Removing the lab');
  }
} catch (error) {
  console.error(`\nerror: ${messageOf(error)}`);
  process.exitCode = 1;
} finally {
  lab?.stop();
}
