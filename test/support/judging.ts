import { stringify } from 'yaml';
import { configsIn, recordsIn } from '../../src/input/configs.js';
import { parseDocuments } from '../../src/input/documents.js';
import { judgeCluster } from '../../src/change/cluster.js';
import { fromFiles } from '../../src/change/from-files.js';
import { evaluate, loadRules } from '../../src/index.js';
import { mergeObjects } from '../../src/values/json.js';

export const rules = await loadRules();

export const POOLS = { clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }], serviceNetwork: ['172.30.0.0/16'] };
export const FACTS = { hostMTU: 1500 };

const resource = (apiVersion, kind) => (spec) => ({ apiVersion, kind, metadata: { name: 'cluster' }, spec });

export const fragment = resource('operator.openshift.io/v1', 'Network');
export const addons = resource('networkaddonsoperator.network.kubevirt.io/v1', 'NetworkAddonsConfig');
export const network = (spec = {}) =>
  fragment(mergeObjects({ ...POOLS, defaultNetwork: { type: 'OVNKubernetes' } }, spec));
export const clusterConfig = (spec = {}) =>
  resource('config.openshift.io/v1', 'Network')({ ...POOLS, networkType: 'OVNKubernetes', ...spec });
export const ovn = (ovnKubernetesConfig) => ({ defaultNetwork: { ovnKubernetesConfig } });

/** What the operator would have recorded for a config. */
export const recordOf = (config, facts = FACTS) => evaluate(rules, { config, facts }).expressed;

const parse = (name, files) =>
  files.flatMap((file, at) =>
    parseDocuments(`${name}${at || ''}.yaml`, typeof file === 'string' ? file : stringify(file, { version: '1.1' })),
  );

export function judgeVersions(by, versions) {
  const { cluster, proposal } = fromFiles(by, versions);
  return judgeCluster(cluster, proposal);
}

/** Judges files, each a text or an object, as the command line does. */
export function judgeEach(files, { applied = [], facts = FACTS, by = rules, whole = false } = {}) {
  const before = parse('applied', [applied].flat());
  return judgeVersions(by, {
    now: { configs: configsIn(by, parse('network', files)) },
    before: { configs: configsIn(by, before), records: before.flatMap((document) => recordsIn(by, document)) },
    given: facts,
    whole,
  });
}

export const judgeOne = (files, options?) => judgeEach([files].flat(), options)[0];

/** RFC 7386, written apart from the product's so that it can check it. */
export function mergePatch(target, patch) {
  if (typeof patch !== 'object' || patch === null || Array.isArray(patch)) return patch;
  const base = typeof target === 'object' && !Array.isArray(target) ? target : {};
  const entries = Object.entries({ ...base, ...patch }).filter(([key]) => patch[key] !== null);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, key in patch ? mergePatch(base?.[key], value) : value]),
  );
}

/** The kubectl commands in a report, read as a shell would read them. */
export const commandsIn = (report) =>
  [...report.matchAll(/kubectl patch (\S+) cluster --type=merge -p '(.*)'$/gm)].map(([line, object, json]) => ({
    line,
    object,
    patch: JSON.parse(json.replaceAll(`'\\''`, "'")),
  }));
