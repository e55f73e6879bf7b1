/** What the commands share. */
import { Option } from 'commander';

export const EXIT = { ok: 0, findings: 1, failed: 2 } as const;

export const repeatable = (flags: string, description: string): Option =>
  new Option(flags, `${description} (repeatable)`).argParser((value: string, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);

export const rulesOption = (): Option => repeatable('--rules <dir>', 'a folder of further rules and templates');

export const contextOption = (): Option =>
  new Option('--context <name>', 'the kubeconfig context to use, in place of the current one');

export const formatOption = (...formats: string[]): Option =>
  new Option('--format <format>', 'how to print the result').choices(formats).default(formats[0]);

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

export const resourceOption = (): Option =>
  new Option('--resource <name>', 'the Network, or the NetworkAddonsConfig')
    .choices(['network', 'addons'])
    .default('network');
