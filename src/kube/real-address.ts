import { existsSync, readFileSync } from 'node:fs';

/** `host:6443` is a URL too, whose scheme is `host`. */
export const isServerUrl = (text: unknown): text is string =>
  typeof text === 'string' && /^https?:\/\//i.test(text) && URL.canParse(text);

/**
 * A pod is told the address of the `kubernetes` Service, which does not work until the network is up. This puts the
 * real one in its place: NETRULE_API_SERVER, else what `file` names, else port 6443 of the node that the pod is on.
 */
export function useRealApiServer(env: NodeJS.ProcessEnv, file?: string): void {
  const given = env.NETRULE_API_SERVER;
  if (given && !isServerUrl(given))
    throw new Error('NETRULE_API_SERVER is not a URL; write it like https://api.example:6443');
  if (!env.KUBERNETES_SERVICE_HOST) return;
  const text = file && existsSync(file) ? readFileSync(file, 'utf8') : '';
  const inFile = (name: string) => new RegExp(`^KUBERNETES_SERVICE_${name}=['"]?([^'"\\s]+)`, 'm').exec(text)?.[1];
  const url = given ? new URL(given) : undefined;
  const host = url?.hostname ?? inFile('HOST') ?? env.NETRULE_NODE_IP;
  if (!host) return;
  env.KUBERNETES_SERVICE_HOST = host.replace(/^\[|\]$/g, '');
  env.KUBERNETES_SERVICE_PORT = url ? url.port || '443' : (inFile('PORT') ?? '6443');
}
