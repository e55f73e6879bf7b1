/** What the scenarios share that run images which you supply. See docs/lab.md. */
import { installNetrule, networkOf, networkSettled } from '../../tools/lab/netrule.js';
import { isReady, POD } from '../../tools/lab/pods.js';
import { askCommand, PodNetwork, PROBE_POD } from '../../tools/lab/probes.js';

const IMAGES = Object.entries(process.env).filter(([name]) => name.endsWith('_IMAGE'));

/** The reason to skip a scenario, if one of its images was not given. */
export function unlessGiven(...images: string[]) {
  const needed = ['NETRULE_LAB_IMAGES', ...images];
  return needed.every((name) => process.env[name]) ? undefined : `it needs ${needed.join(', ')}`;
}

/** What a Network needs to run Multus. */
export const MULTUS_IMAGES = [
  ...['MULTUS_IMAGE', 'CNI_PLUGINS_IMAGE', 'BOND_CNI_PLUGIN_IMAGE', 'EGRESS_ROUTER_CNI_IMAGE'],
  ...['ROUTE_OVERRRIDE_CNI_IMAGE', 'WHEREABOUTS_CNI_IMAGE'],
];

/** Installs netrule with the given images. */
export const installWithImages = (lab) =>
  installNetrule(lab, { packs: [], env: { ...Object.fromEntries(IMAGES), NETRULE_ADMISSION: 'off' } });

/** Installs netrule with the given images, then `objects` and an IPv4 Network, and waits until it runs. */
export async function runNetwork(lab, spec, ...objects) {
  await installWithImages(lab);
  await lab.apply(...objects, networkOf([4], spec));
  await networkSettled(lab);
  await lab.nodesReady();
}

interface Placing {
  namespace?: string;
  node?: string;
  /** What it asks of its node, such as a bridge that a marker reports. */
  resource?: string;
}

/** Creates a probe pod that asks for secondary networks. The function that it returns waits for the pod's network. */
async function createPod(lab, name, networks, { namespace = 'default', node, resource }: Placing = {}) {
  const [container] = PROBE_POD.spec.containers;
  await lab.apply({
    ...POD,
    metadata: { namespace, name, labels: { name }, annotations: { 'k8s.v1.cni.cncf.io/networks': networks } },
    spec: {
      ...PROBE_POD.spec,
      nodeSelector: node && { 'kubernetes.io/hostname': node },
      containers: [{ ...container, resources: resource && { limits: { [resource]: 1 } } }],
    },
  });
  const ready = async () => [await lab.admin.get({ ...POD, namespace, name })].find(isReady);
  return async () => PodNetwork.of(lab, await lab.until(`${name} to be ready`, ready));
}

/** Creates a pod that asks for a secondary network. The function that it returns waits for the pod's interfaces. */
export async function attachPod(lab, name, network) {
  const started = await createPod(lab, name, network);
  return async () => JSON.parse(await (await started()).run(['ip', '-json', 'link'])).map(({ ifname }) => ifname);
}

/** Runs a pod with secondary networks until the test ends. Returns its network, and its addresses on the first of them. */
export async function attachedPod(t, lab, name, networks, placing: Placing = {}) {
  const remove = () =>
    lab.kubectl(['delete', 'pod', `--namespace=${placing.namespace ?? 'default'}`, name, '--ignore-not-found']);
  t.teardown(remove);
  const network = await (await createPod(lab, name, networks, placing))();
  const [link] = networks ? JSON.parse(await network.run(['ip', '-json', 'address', 'show', 'net1'])) : [];
  const address = link?.addr_info.find(({ family }) => family === 'inet')?.local;
  return { network, remove, address, mac: link?.address, ask: (host, port?) => network.run(askCommand(host, port)) };
}
