import anyTest, { type ExecutionContext } from 'ava';
import { attachLab, type Lab, type LabOptions, startLab, whyNoLab } from '../../tools/lab/index.js';
import { installNetrule, startRoutedNetwork } from '../../tools/lab/netrule.js';
import { startProbes } from '../../tools/lab/probes.js';
import { PacketStream } from '../../tools/lab/stream.js';

interface Options extends LabOptions {
  /** Runs once, before the first test. */
  setUp?: (lab: Lab) => Promise<unknown>;
  /** A reason of the file's own to skip its tests. */
  skip?: string;
}

/**
 * Returns the function that declares a file's tests. They run one at a time on one lab, which is the running one that
 * NETRULE_LAB names, or else a new one. Where there can be no lab they are skipped, and their titles say why.
 */
export async function labTests({ setUp, skip, ...options }: Options = {}) {
  const reason = skip ?? (await whyNoLab());
  let lab: Lab;
  if (!reason) {
    anyTest.before(async () => {
      const running = process.env.NETRULE_LAB;
      lab = await (running ? attachLab(running, options) : startLab({ progress: console.error, ...options }));
      await setUp?.(lab);
    });
    anyTest.after.always(() => lab?.stop());
  }
  return (title: string, body: (t: ExecutionContext, lab: Lab) => Promise<void>) =>
    reason ? anyTest.serial.skip(`${title} (${reason})`, () => {}) : anyTest.serial(title, (t) => body(t, lab));
}

/** A `setUp`: the operator, a dual-stack network of examples/routed with its defaults, and a probe pod on each node. */
export async function routedCluster(lab: Lab, spec: object = {}): Promise<void> {
  // Compiling policies would take the API server's time from the nodes.
  await installNetrule(lab, { env: { NETRULE_ADMISSION: 'off' } });
  await startRoutedNetwork(lab, spec);
  await startProbes(lab);
}

/** A packet stream that ends with the test, if not before. */
export async function streamFor(t: ExecutionContext, lab: Lab, namespace?: string, selector?: string) {
  const stream = await PacketStream.start(lab, namespace, selector);
  t.teardown(() => stream.stop());
  return stream;
}
