/** Runs the helm on the PATH, with none of the user's plugins, repositories or logins. */
import escapeRegExp from 'lodash/escapeRegExp.js';
import { MissingProgram, run, scratchFolder } from '../programs.js';

const HOMES = ['HELM_CONFIG_HOME', 'HELM_CACHE_HOME', 'HELM_DATA_HOME', 'DOCKER_CONFIG'];

/** `hidden` are texts that helm may quote in an error, and that may be secrets. */
export async function helm(
  args: string[],
  { env, hidden = [] }: { env?: NodeJS.ProcessEnv; hidden?: string[] },
): Promise<string> {
  const home = scratchFolder();
  const causeIn = (stderr: string) =>
    hidden
      .toSorted((a, b) => b.length - a.length)
      .reduce(
        (text, secret) => text.replace(new RegExp(`(?<![\\w/.])${escapeRegExp(secret)}(?![\\w/])`, 'g'), '…'),
        stderr,
      )
      .replace(/^[^]*?^Error: |Use --debug flag.*/gm, '')
      .replace(/\s+/g, ' ')
      .trim();
  const output = await run({
    ...{ program: 'helm', args, causeIn },
    env: { ...env, ...Object.fromEntries(HOMES.map((name) => [name, home])) },
  });
  if (output !== undefined) return output;
  throw new MissingProgram('helm is not on the PATH', 'install it, as https://helm.sh/docs/intro/install/ describes');
}
