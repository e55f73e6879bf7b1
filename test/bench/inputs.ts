/** The command line on large inputs, and the language server on each keystroke. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram } from '../../tools/control-plane/programs.js';
import { folderWith, runNetrule } from '../support/command.js';
import { startEditor } from '../support/editor.js';
import { fragment, network, ovn } from '../support/judging.js';
import { numbers } from './cluster.js';
import { median, repeat, report, timed } from './measure.js';

async function overlays(scope) {
  const kustomize = await findProgram('kustomize');
  const names = numbers(300).map((at) => `clusters/c${at}`);
  const cwd = folderWith(scope, {
    'base/kustomization.yaml': { resources: ['network.yaml'] },
    'base/network.yaml': network(),
    ...Object.fromEntries(
      names.flatMap((name, at) => [
        [`${name}/kustomization.yaml`, { resources: ['../../base'], patches: [{ path: 'patch.yaml' }] }],
        [`${name}/patch.yaml`, fragment(ovn({ genevePort: 7000 + at }))],
      ]),
    ),
  });
  const alone = await timed(() =>
    repeat(names.length, (at) => promisify(execFile)(kustomize, ['build', names[at]], { cwd })),
  );
  const time = await timed(() => assert.equal(runNetrule(cwd, 'check .', { PATH: dirname(kustomize) }).status, 0));
  report('check on 300 overlays', time, 'ms', {
    baseline: { name: 'kustomize alone', value: alone },
    most: 1.5 * alone + 2000,
  });
}

async function findings(scope) {
  const additionalNetworks = numbers(10_000).map((at) => ({
    name: `Net_${at}`,
    type: 'Raw',
    rawCNIConfig: '{"type":"a"}',
  }));
  const cwd = folderWith(scope, { 'network.json': JSON.stringify(network({ additionalNetworks })) });
  const time = await timed(() =>
    assert.match(runNetrule(cwd, 'check network.json').stdout, /^rejected: 10,?000 errors/),
  );
  report('check with 10,000 findings on one line', time, 'ms', { most: 3000 });
}

async function keystrokes() {
  const editor = await startEditor();
  const file = join(process.cwd(), 'examples/routed/rules/routed.rule');
  const [text, line] = [readFileSync(file, 'utf8'), 'warn low: .port > 1024 message "port {.port} needs root"'];
  await editor.type(file, text);
  const times = await repeat(line.length, (at) => timed(() => editor.type(file, text + line.slice(0, at + 1))));
  editor.stop();
  const note = `median of ${times.length}; slowest ${Math.max(...times).toFixed(0)} ms`;
  report('keystroke to diagnostics', median(times), 'ms', { note, most: 130 });
}

export async function run() {
  const scope = { teardown: (remove) => process.once('exit', remove) };
  await overlays(scope);
  await findings(scope);
  await keystrokes();
}
