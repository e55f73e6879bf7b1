/** What the API server requires of a pod, and its schema does not say. */
import { sketchAt, type Sketch } from './sketch.js';

interface PodFault {
  /** The part that is at fault, and the key in it to point at. */
  at: Sketch;
  key: string;
  message: string;
  advice: string;
}

/** From every branch. An item that is computed stands for any. */
const itemsOf = (sketch: Sketch, key: string): Sketch[] =>
  sketch.is === 'map'
    ? (sketch.entries.get(key) ?? []).flatMap((each) => (each.is === 'list' ? each.items : [each]))
    : [];

function nameOf(item: Sketch): string | undefined {
  const name = sketchAt(item, 'name');
  return name?.is === 'value' ? String(name.value) : undefined;
}

export function* podFaults(pod: Sketch): Generator<PodFault> {
  const volumes = itemsOf(pod, 'volumes').map(nameOf);
  const knowsVolumes = pod.is === 'map' && !pod.open && !volumes.includes(undefined);
  for (const container of [...itemsOf(pod, 'initContainers'), ...itemsOf(pod, 'containers')]) {
    if (container.is !== 'map') continue;
    for (const key of ['name', 'image'].filter((each) => !sketchAt(container, each)))
      yield { at: container, key: 'containers', message: `this container has no ${key}`, advice: 'add it' };
    for (const mount of knowsVolumes ? itemsOf(container, 'volumeMounts') : []) {
      const name = nameOf(mount);
      if (name !== undefined && !volumes.includes(name))
        yield {
          at: mount,
          key: 'volumeMounts',
          message: `the pod has no volume \`${name}\``,
          advice: 'add it to `volumes`',
        };
    }
  }
}
