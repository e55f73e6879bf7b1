/** What the scenarios share that run images which you supply. See docs/lab.md. */
import { installNetrule, NETWORK, networkSettled, poolsOf } from '../../tools/lab/netrule.js';
import { isReady, POD } from '../../tools/lab/pods.js';
import { PodNetwork, PROBE_POD } from '../../tools/lab/probes.js';

const IMAGES = Object.entries(process.env).filter(([name]) => name.endsWith('_IMAGE'));

/** The reason to skip a scenario, if one of its images was not given. */
export function unlessGiven(...images: string[]) {
  const needed = ['NETRULE_LAB_IMAGES', ...images];
  return needed.every((name) => process.env[name]) ? undefined : `it needs ${needed.join(', ')}`;
}

/** Installs netrule with the given images, then `objects` and an IPv4 Network, and waits until it runs. */
export async function runNetwork(lab, spec, ...objects) {
  await installNetrule(lab, { packs: [], env: { ...Object.fromEntries(IMAGES), NETRULE_ADMISSION: 'off' } });
  const { name, ...kind } = NETWORK;
  await lab.apply(...objects, { ...kind, metadata: { name }, spec: { ...poolsOf([4]), ...spec } });
  await networkSettled(lab);
  await lab.nodesReady();
}

/** Creates a pod that asks for a secondary network. The function that it returns waits for the pod's interfaces. */
export async function attachPod(lab, name, network) {
  const ref = { ...POD, namespace: 'default', name };
  const metadata = { namespace: ref.namespace, name, annotations: { 'k8s.v1.cni.cncf.io/networks': network } };
  await lab.apply({ ...POD, metadata, spec: PROBE_POD.spec });
  return async () => {
    const pod = await lab.until(`${name} to be ready`, async () => [await lab.admin.get(ref)].find(isReady));
    const links = JSON.parse(await (await PodNetwork.of(lab, pod)).run(['ip', '-json', 'link']));
    return links.map(({ ifname }) => ifname);
  };
}
