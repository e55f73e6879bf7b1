import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { messageOf } from './errors.js';

/** Where the API server is, and how to prove who we are. */
export interface Credentials {
  server: URL;
  /** TLS material and headers, which are shared and must not be changed. It holds an agent only if the kubeconfig names a proxy. */
  requestOptions(): Promise<RequestOptions>;
  /** Reads everything again, after the server has refused what we had. */
  reload(): void;
}

interface Loaded {
  config: KubeConfig;
  tokenFile?: string;
}

/** Reading them costs as much as a request does, so a burst of requests reads them once. */
const REUSE_MS = 250;

/** From `kubeconfig` (a list of files, as in KUBECONFIG), else the pod's service account, else ~/.kube/config. */
export async function loadCredentials(kubeconfig = process.env.KUBECONFIG, context?: string): Promise<Credentials> {
  const files = kubeconfigFiles(kubeconfig);
  const library = await import('@kubernetes/client-node/dist/config.js');
  const load = () => loadConfig(() => new library.KubeConfig(), files, context);
  let loaded = load();

  const cluster = loaded.config.getCurrentCluster();
  if (!cluster || !URL.canParse(cluster.server)) {
    throw new Error(`${files.join(', ')}: the current context names no API server`);
  }
  async function read(): Promise<RequestOptions> {
    const options: RequestOptions = {};
    await loaded.config.applyToHTTPSOptions(options);
    if (!cluster?.proxyUrl) delete options.agent;
    if (!loaded.tokenFile) return options;
    const token = readFileSync(loaded.tokenFile, 'utf8').trim();
    return { ...options, headers: { ...(options.headers as object), Authorization: `Bearer ${token}` } };
  }

  let recent: { options: Promise<RequestOptions>; until: number } | undefined;
  return {
    server: new URL(cluster.server),
    requestOptions() {
      if (!recent || recent.until < performance.now())
        recent = { options: read(), until: performance.now() + REUSE_MS };
      return recent.options;
    },
    reload() {
      recent = undefined;
      loaded = load();
    },
  };
}

/** No files means the pod's service account. */
function kubeconfigFiles(kubeconfig: string | undefined): string[] {
  const named = kubeconfig?.split(delimiter).filter(Boolean) ?? [];
  if (named.length > 0 || process.env.KUBERNETES_SERVICE_HOST) return named;
  const usual = join(homedir(), '.kube', 'config');
  if (!existsSync(usual)) throw new Error('no cluster to talk to: set KUBECONFIG, or run in a pod');
  return [usual];
}

function loadConfig(blank: () => KubeConfig, files: string[], context: string | undefined): Loaded {
  const config = blank();
  if (files.length === 0) config.loadFromCluster();
  for (const file of files) {
    try {
      const part = blank();
      part.loadFromFile(file);
      config.mergeConfig(part, Boolean(config.getCurrentContext()));
    } catch (error) {
      // Later lines of a YAML error quote the file, which holds secrets; so the cause is left behind too.
      // eslint-disable-next-line preserve-caught-error
      throw new Error(`cannot read kubeconfig ${file}: ${messageOf(error).split('\n')[0]}`);
    }
  }
  if (context !== undefined) {
    const names = config.getContexts().map(({ name }) => name);
    if (!names.includes(context))
      throw new Error(`the kubeconfig has no context ${JSON.stringify(context)}; it has ${names.join(', ') || 'none'}`);
    config.setCurrentContext(context);
  }
  const user = config.getCurrentUser()?.name;
  return { config, tokenFile: files.map((file) => tokenFileOf(file, user)).find(Boolean) };
}

/** The library ignores `tokenFile:`, and would connect anonymously. */
function tokenFileOf(file: string, userName: string | undefined): string | undefined {
  const { users } = parse(readFileSync(file, 'utf8')) as { users?: { name: string; user?: { tokenFile?: string } }[] };
  const tokenFile = users?.find(({ name }) => name === userName)?.user?.tokenFile;
  return tokenFile && resolve(dirname(file), tokenFile);
}
