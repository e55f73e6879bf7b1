/** `netrule set`: edits one value inside a list or an embedded document, so that an undo need not print the rest. */
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { printable } from '../../values/display.js';
import { parseEmbedded } from '../../values/embedded.js';
import { isObject, type Json, parsePath } from '../../values/json.js';
import { withEdit } from '../../values/nested-edits.js';
import { examples } from '../options.js';
import { stdout } from '../output.js';

export function define(command: Command): void {
  command
    .description('set fields of the JSON object on standard input, also inside the JSON or YAML that a string holds')
    .argument('<path=json...>', 'a field and its new value; null removes it')
    .addHelpText(
      'after',
      examples(
        `kubectl get configmap kube-proxy -n kube-system -o json | netrule set 'data["config.conf"].mode="iptables"' | kubectl replace -f -`,
      ),
    )
    .action(run);
}

async function run(settings: string[]): Promise<void> {
  const object = parseEmbedded('json', await text(process.stdin)).value;
  if (!isObject(object)) throw new Error('standard input is not a JSON object; give kubectl get the flag -o json');
  stdout.write(`${JSON.stringify(settings.reduce<Json | undefined>(withSetting, object))}\n`);
}

function withSetting(object: Json | undefined, setting: string): Json | undefined {
  const [, path, json = ''] = /^((?:[^="]|"(?:[^"\\]|\\.)*")+)=(.*)$/s.exec(setting) ?? [];
  const { value, mistake } = parseEmbedded('json', json);
  if (path === undefined || mistake)
    throw new Error(`${printable(path ?? setting)}: write PATH=JSON, with text in double quotes`);
  try {
    return withEdit(object, { path: parsePath(path), value: value ?? undefined });
  } catch (cause) {
    throw new Error(`${printable(path)}: ${(cause as Error).message}`, { cause });
  }
}
